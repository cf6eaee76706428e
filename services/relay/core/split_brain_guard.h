#pragma once

#include "services/relay/core/control_status.h"

namespace wilco::relay {

// Stops a relay from routing by stale rules after control has given the room to another relay without being
// able to tell this one. Stopping whenever control is lost would silence every room in each outage. Instead
// the room's clients are used: while control is lost they ask other relays about once a second, and bring
// back proof of any newer placement, which starts a HandOver. So forwarding is safe as long as some client
// has been here to ask. Two timers decide that:
//
//   kLongestGap      Clients send something about once a second. After a longer gap than this, nobody was
//                    here to ask, and the next packet starts a new run of presence.
//   kTimeToAskOthers A run that began after control was lost forwards nothing for this long, which is time
//                    for its first client to ask and report. A run that began before needs no wait.
//
// A worker that has stood still waits the second time too, unless control confirms the room first. A room
// that control has stopped speaking of forwards nothing until it is confirmed again.
class SplitBrainGuard {
 public:
  explicit SplitBrainGuard(const ControlStatus& control) : control_(control) {}

  void on_client_heard(Time now);
  // Control has sent the whole room.
  void on_confirmed(Time now);
  // Control has sent a list of this worker's rooms, and this one was not in it.
  void on_disowned() { is_disowned_ = true; }

  bool is_disowned() const { return is_disowned_; }
  bool may_forward(Time now) const;

 private:
  const ControlStatus& control_;
  bool is_disowned_ = false;
  Time confirmed_at_{};
  Time present_since_{};
  Time heard_at_{};
};

}  // namespace wilco::relay
