#pragma once

#include "services/relay/routing/roster.h"

namespace wilco::routing {

// The most transmissions that one listener is sent at once. The SDK plays no more.
inline constexpr std::size_t kMaxHeardAtOnce = 256;

// Decides who hears each transmission that is on the air. A member hears a transmission exactly when that is
// in its `hearing`. Audiences are cached: a change to the room only advances a version, and a transmission
// catches up in update(), before its next frame. So a burst of changes costs one scan for each talker.
//
// On a proximity net each listener hears only the nearest few, and a scan looks at everyone near the talker.
// That is quadratic in a crowd, so there a room's scans are spaced out. A listener may then begin to hear a
// talker a little late, but never goes on hearing one whom it should not: those who hear are always checked.
class Audiences {
 public:
  Audiences(const Roster& roster, RoutingEvents& events, std::pmr::memory_resource* memory)
      : roster_(roster), events_(events), old_audience_(memory) {}

  void on_rules_changed() { ++rule_changes_; }
  void on_moved() {
    ++moves_;
    ++proximity_changes_;
  }
  void on_floor_changed(Transmission& transmission, bool was_on_air, Time now);

  void listen(Member& member, Interests interests);
  // Forgets what the member hears, with no event. What it may still hear starts again.
  void forget_hearings(Member& member);
  void stop_listening(Member& member);
  // Before these members are destroyed. `for_each_transmission` visits every one of the room's.
  void remove(const std::vector<Member*>& members, auto&& for_each_transmission) {
    const std::uint64_t leaving = ++last_mark_;
    for (Member* member : members) member->mark = leaving;
    for_each_transmission([&](Transmission& transmission) {
      std::erase_if(transmission.audience, [&](const Member* listener) { return listener->mark == leaving; });
    });
  }

  // The transmission is on the air.
  void update(Transmission& transmission, Time now);
  std::uint64_t rule_changes() const { return rule_changes_; }
  std::uint64_t moves() const { return moves_; }
  // Members and hearings looked at so far.
  std::uint64_t steps() const { return steps_; }

 private:
  void update_proximity(Transmission& transmission, Time now);
  void scan(Transmission& transmission, Time now);
  void prune(Transmission& transmission, Time now);
  bool admit(Member& listener, Transmission& transmission, Time now);
  bool is_among_nearest(Member& listener, Transmission& transmission, bool is_heard, Time now);
  bool erase_hearing(Member& listener, const Transmission& transmission);
  void end_hearing(Member& listener, const Transmission& transmission, Time now);

  const Roster& roster_;
  RoutingEvents& events_;
  std::uint64_t rule_changes_ = 1;
  std::uint64_t moves_ = 0;
  std::uint64_t proximity_changes_ = 0;  // Moves, and places that came free among a listener's nearest.
  std::size_t on_air_ = 0;
  std::uint64_t last_mark_ = 0;
  std::uint64_t steps_ = 0;
  std::pmr::vector<Member*> old_audience_;
};

}  // namespace wilco::routing
