#pragma once

#include <algorithm>

#include "libs/model/basics.h"

namespace wilco::link {

// The client's half of a hand-over: how long it keeps an old relay once a newer one has briefed it. Others
// may not have moved yet, so it talks to the old one and listens to it until that says that the move is done.
//
//   current   No newer relay has briefed the client.
//   replaced  One has, and this relay has not said "move". It may be cut off from control and routing by
//             stale rules, so it is listened to for a second only. Or just its downlink may be failing, so it
//             is still talked to for a while, if the same packets also tell it of the new placement.
//   moving    It has said "move", early or late, and bounds its own time with stale rules.
//   done      It has said that everyone has moved.
class Overlap {
 public:
  // The relay is being sent a Superseded, with no other message ahead of it.
  void on_superseded_sent() { superseded_sent_ = true; }
  void on_replaced(Time now) { replaced_at_ = std::min(replaced_at_, now); }
  void on_heard(Time now);
  void on_move() { move_received_ = true; }
  void on_move_done(Time now) { done_at_ = std::min(done_at_, now); }

  bool is_done() const { return done_at_ != kNever; }
  bool may_listen(Time now) const;
  // `is_orderly`: the relay has control, and the room has not been placed again since it said "move".
  Time ends_at(bool is_orderly) const;

 private:
  bool superseded_sent_ = false;
  bool move_received_ = false;
  Time replaced_at_ = kNever;
  Time heard_without_move_at_ = kNever;  // The first time since it stopped being listened to.
  Time done_at_ = kNever;
};

}  // namespace wilco::link
