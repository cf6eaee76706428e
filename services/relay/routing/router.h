#pragma once

#include "services/relay/routing/audiences.h"
#include "services/relay/routing/floor_control.h"

namespace wilco::routing {

// Answers, for one room, who may talk and who hears them. It knows nothing of connections or frames: its
// owner names members by index, and is told of changes through RoutingEvents. Talking takes memory only from
// `memory`.
class Router final : FloorControl::Observer {
 public:
  Router(RoutingEvents& events, std::pmr::memory_resource* memory)
      : roster_(memory), floor_(roster_, *this, memory), audiences_(roster_, events, memory) {}

  // After these, call settle() before anything else. Members leave through remove().
  Roster& roster() { return roster_; }
  void set_voice_enabled(bool enabled) { floor_.set_voice_enabled(enabled); }
  void remove(const std::vector<MemberIndex>& indexes, Time now);
  void settle(Time now);

  const Roster& roster() const { return roster_; }
  bool voice_enabled() const { return floor_.voice_enabled(); }

  void move(MemberIndex member, const model::Vec3& coordinates);
  void listen(MemberIndex member, Interests interests) {
    audiences_.listen(roster_.at(member), std::move(interests));
  }
  // These two raise no event for what the member was hearing. After the first, it all starts again.
  void forget_hearings(MemberIndex member) { audiences_.forget_hearings(roster_.at(member)); }
  void stop_listening(MemberIndex member) { audiences_.stop_listening(roster_.at(member)); }

  // The member has no transmission. The answer is the floor of the one that it has afterwards.
  void request_floor(MemberIndex talker, const FloorRequest& request, Time now) {
    floor_.request(roster_.at(talker), request, now);
  }
  void release_floor(MemberIndex talker, Time now);
  // The same, but its slot is given out at the next poll() or settle(), as thousands may go at once.
  void abandon_floor(MemberIndex talker, Time now) { floor_.release(roster_.at(talker), now); }
  // Raises the events that bring the talker's listeners up to date. Call it before each frame.
  void update_audience(MemberIndex talker, Time now);

  // Whoever may hear a talker still may while the first stands still, and on a proximity net the second too.
  std::uint64_t rule_changes() const { return audiences_.rule_changes(); }
  std::uint64_t moves() const { return audiences_.moves(); }

  // Call it about once a tick while anyone is talking.
  void poll(Time now) { floor_.poll(now); }
  // A measure of all the work that it has done, in steps of some tens of nanoseconds.
  std::uint64_t steps() const { return floor_.steps() + audiences_.steps(); }

 private:
  void on_floor_changed(Transmission& transmission, bool was_on_air, Time now) override {
    audiences_.on_floor_changed(transmission, was_on_air, now);
  }

  Roster roster_;
  FloorControl floor_;
  Audiences audiences_;
};

}  // namespace wilco::routing
