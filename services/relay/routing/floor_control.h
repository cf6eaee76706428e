#pragma once

#include <map>

#include "services/relay/routing/roster.h"
#include "services/relay/routing/slot_queue.h"

namespace wilco::routing {

struct FloorRequest {
  Intent intent;
  bool incumbent = false;  // It held a slot on the relay that the room has just left.
  bool resumes = false;    // The same key press as the member's last request, after a timeout.
};

// Decides who may talk. A transmission is refused (voice off, muted, not a member, not allowed), busy (it
// waits in the SlotQueue of each of its groups) or granted (it holds a slot in at least one). A change to the
// room can take it from any of these to any other. Invariant: when a call returns, each transmission has
// claims on exactly the groups that its talker is in, and no group has more holders than the net has slots.
// Slots are counted by group so that one team's talk can neither block nor be noticed by another.
class FloorControl {
 public:
  class Observer {
   public:
    virtual ~Observer() = default;
    // It went on or off the air, or the slots that it holds may have changed.
    virtual void on_floor_changed(Transmission& transmission, bool was_on_air, Time now) = 0;
  };

  FloorControl(const Roster& roster, Observer& observer, std::pmr::memory_resource* memory);

  void set_voice_enabled(bool enabled) { voice_enabled_ = enabled; }
  bool voice_enabled() const { return voice_enabled_; }

  // The member has no transmission.
  void request(Member& talker, const FloorRequest& request, Time now);
  // Ends the member's transmission, if it has one. Call rebalance() or review_all() afterwards.
  void release(Member& talker, Time now);
  // Gives out the slots that have come free.
  void rebalance(Time now);
  // After the roster has changed.
  void review_all(Time now);
  // Ends mutes that have run out, and turns that have gone on too long.
  void poll(Time now);

  void for_each_transmission(auto&& visit) {
    for (auto& [index, transmission] : transmissions_) visit(transmission);
  }
  // Transmissions and queue entries looked at so far.
  std::uint64_t steps() const { return steps_; }

 private:
  using QueueKey = std::pair<model::NetKey, GroupId>;

  model::Floor refusal(Transmission& transmission, Time now) const;
  void update_claims(Transmission& transmission, Time now);
  void drop_claims(Transmission& transmission, auto&& should_drop);
  void rebalance_all(Time now);
  void set_floor(Transmission& transmission, model::Floor floor, Time now);

  const Roster& roster_;
  Observer& observer_;
  std::pmr::memory_resource* memory_;
  bool voice_enabled_ = true;
  std::pmr::map<MemberIndex, Transmission> transmissions_;  // By talker.
  std::pmr::map<QueueKey, SlotQueue> queues_;
  std::pmr::vector<QueueKey> unbalanced_;
  std::pmr::vector<Transmission*> changed_;
  std::uint64_t steps_ = 0;
};

}  // namespace wilco::routing
