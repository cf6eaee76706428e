#pragma once

#include <list>
#include <map>
#include <memory_resource>

#include "services/relay/routing/roster.h"
#include "services/relay/routing/slots.h"

namespace wilco::routing {

// Who may talk, and who hears them. Talking takes memory only from `memory`.
class Room {
 public:
  // It may not call the Room back.
  class Observer {
   public:
    virtual ~Observer() = default;
    // The listener hears no more of it: by the talker's choice if the transmission is over, else cut off.
    virtual void on_hearing_ended(Member& listener, const Hearing& hearing, Time now) = 0;
    virtual void on_air_changed(const Transmission& transmission, bool on_air) = 0;
  };

  Room(Observer& observer, std::pmr::memory_resource* memory);

  // After changes to the roster, call settle() before anything else. Members leave through remove().
  Roster& roster() { return roster_; }
  const Roster& roster() const { return roster_; }
  void set_voice_enabled(bool enabled) { voice_enabled_ = enabled; }
  bool voice_enabled() const { return voice_enabled_; }
  void remove(const std::vector<Member*>& members, Time now);
  void settle(Time now);

  // These need no settle().
  void move(Member& member, const model::Vec3& coordinates);
  void listen(Member& member, Interests interests);
  // Forgets what the member was hearing, without telling the observer.
  void stop_listening(Member& member);

  // Ends the member's transmission in progress, if any, and starts another.
  Transmission& key(Member& member, model::TransmissionId id, model::NetKey net, bool incumbent, Time now);
  // The talker has finished.
  void release(Transmission& transmission, Time now);
  // The talker has gone.
  void cut(Member& member, Time now);

  // Visits each listener of the transmission's next record, with its Hearing. Returns how many.
  // `prepare_for` sees most listeners a little earlier, to prefetch what `visit` will touch.
  std::size_t for_each_listener(Transmission& transmission, Time now, auto&& prepare_for, auto&& visit) {
    if (!prepare(transmission, now)) return 0;
    std::size_t count = 0;
    prefetch_the_first(transmission.audience);
    const bool has_rivals = is_capped_per_listener(transmission);
    for (std::span<Member* const> rest = transmission.audience; !rest.empty(); rest = rest.subspan(1)) {
      prefetch_ahead(rest);
      if (rest.size() > kAhead / 2) prepare_for(*rest[kAhead / 2]);
      Member& listener = *rest.front();
      Hearing* hearing = listener.find_hearing(transmission);
      if (hearing == nullptr || has_rivals) hearing = hearing_for(listener, transmission, now);
      if (hearing != nullptr) {
        visit(listener, *hearing);
        ++count;
      }
    }
    return count;
  }

  // Times out talkers, mutes and long turns. Call it about once a tick, unless is_silent().
  void poll(Time now);
  bool is_silent() const { return transmissions_.empty(); }

 private:
  using SlotsKey = std::pair<model::NetKey, GroupId>;

  static constexpr std::size_t kAhead = 10;

  // A busy worker's listeners do not fit in the cache, and waiting for each in turn would be most of the
  // work.
  static void prefetch_ahead(std::span<Member* const> rest) {
    if (rest.size() > 2 * kAhead) __builtin_prefetch(rest[2 * kAhead]);
    if (rest.size() > kAhead) prefetch_behind(*rest[kAhead]);
  }
  static void prefetch_the_first(std::span<Member* const> all) {
    for (const Member* member : all.first(std::min(all.size(), 2 * kAhead))) __builtin_prefetch(member);
    for (const Member* member : all.first(std::min(all.size(), kAhead))) prefetch_behind(*member);
  }
  static void prefetch_behind(const Member& next) {
    __builtin_prefetch(next.owner, 1);
    for (std::size_t i = 0; i < next.hearings.size(); i += 64 / sizeof(Hearing))
      __builtin_prefetch(&next.hearings[i], 1);
  }
  static bool is_capped_per_listener(const Transmission& transmission) {
    return transmission.net->kind == model::NetKind::kProximity && transmission.net->max_talkers != 0;
  }

  model::Floor refusal(const Transmission& transmission, Time now) const;
  void update_claims(Transmission& transmission, Time now);
  void drop_claims(Transmission& transmission, auto&& should_drop);
  void rebalance(Time now);
  void set_floor(Transmission& transmission, model::Floor floor, Time now);
  void retire(Transmission& transmission, Time now);

  bool prepare(Transmission& transmission, Time now);
  void rebuild_audience(Transmission& transmission, Time now);
  std::uint64_t version_for(const Transmission& transmission) const;
  void end_hearing(Member& listener, const Transmission& transmission, Time now);
  Hearing* hearing_for(Member& listener, Transmission& transmission, Time now);
  bool is_among_nearest(Member& listener, Transmission& transmission, bool is_heard, Time now);

  Observer& observer_;
  std::pmr::memory_resource* memory_;
  Roster roster_;
  bool voice_enabled_ = true;
  std::pmr::list<Transmission> transmissions_;
  std::pmr::map<SlotsKey, Slots> slots_;
  std::pmr::vector<SlotsKey> unbalanced_;
  std::pmr::vector<Transmission*> changed_;
  std::pmr::vector<Member*> old_audience_;
  // A cached audience is good while these stand still.
  std::uint64_t version_ = 1;
  std::uint64_t moves_ = 0;
  std::uint64_t last_mark_ = 0;
};

}  // namespace wilco::routing
