#pragma once

#include "services/relay/core/control_status.h"

namespace wilco::relay {

// Stops a relay from routing by stale rules after control has given the room to another relay without being
// able to tell this one. Stopping whenever control is lost would silence every room in each outage. Instead
// the room's clients are used: while control is lost they ask other relays about once a second, and bring
// back proof of any newer placement, which starts a HandOver. The guard opens on time, not on an answer, so
// it assumes that a client can reach another relay. Its states:
//
//   open      The room forwards: control is there, or clients have been here long enough to have asked.
//   waiting   It forwards nothing for kTimeToAskOthers. That wait starts when a first client comes after
//             control was lost, and when the worker runs again after standing still.
//   disowned  Control has stopped listing the room here. It forwards nothing until control sends it again.
//
// A client is the first if none was heard for kLongestGap before it, since then nobody was here to ask.
class SplitBrainGuard {
 public:
  explicit SplitBrainGuard(const ControlStatus& control) : control_(control) {}

  void on_client_heard(Time now);
  // Control has sent the whole room, or a higher epoch of it. That ends no wait: the feed may have been
  // queued before the worker stood still.
  void on_confirmed() { is_disowned_ = false; }
  // Control has sent a list of this worker's rooms, and this one was not in it.
  void on_disowned() { is_disowned_ = true; }

  bool is_disowned() const { return is_disowned_; }
  bool may_forward(Time now) const;

 private:
  const ControlStatus& control_;
  bool is_disowned_ = false;
  Time present_since_{};
  Time heard_at_{};
};

}  // namespace wilco::relay
