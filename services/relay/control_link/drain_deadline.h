#pragma once

#include <algorithm>
#include <optional>

#include "libs/model/basics.h"

namespace wilco::relay {

// When a relay that was told to stop gives up on moving its players.
//
// Control moves them only to a relay that players have reached, and a cloud's balancer can take five minutes
// to lead to a new one. So while another relay is up, waiting is worth it. With none, it hardly is.
class DrainDeadline {
 public:
  static constexpr Duration kWithSuccessor = std::chrono::minutes(10);
  static constexpr Duration kAlone = std::chrono::seconds(30);

  // A timeout that the operator chose holds in both cases.
  DrainDeadline(Time now, std::optional<Duration> timeout)
      : latest_(now + timeout.value_or(kWithSuccessor)), alone_(now + timeout.value_or(kAlone)) {}

  bool has_passed(Time now, bool has_successor) {
    if (has_successor) alone_ = std::max(alone_, now + kAlone);
    return now >= std::min(latest_, alone_);
  }

  // For when its players have gone. Rooms that it has not reported released would leave control in doubt, and
  // their writes pending, so it gives them a moment.
  bool may_leave_empty(Time now, bool has_rooms_to_hand_over) {
    empty_since_ = std::min(empty_since_, now);
    return !has_rooms_to_hand_over || now >= std::min(latest_, empty_since_ + kForEmptyRooms);
  }

 private:
  static constexpr Duration kForEmptyRooms = std::chrono::seconds(3);

  Time empty_since_ = kNever;
  Time latest_;
  Time alone_;
};

}  // namespace wilco::relay
