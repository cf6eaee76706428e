#pragma once

#include "services/control/app/metrics.h"
#include "services/control/core/control.h"
#include "wilco/v1/relay.pb.h"

namespace wilco::control {

// Joins relays' streams to the core. End the calls before this goes.
class RelayStreams {
 public:
  RelayStreams(Control& control, Metrics& metrics) : control_(control), metrics_(metrics) {}

  void attach(const CallPtr& call);
  // Tells the core of streams that have ended.
  void notice_losses();
  void drop(const std::string& relay, const char* why);
  void send_feeds(bool lease_lapsed);

 private:
  Result<std::string> greet(const CallPtr& call, const v1::AttachRequest& request);

  Control& control_;
  Metrics& metrics_;
  ByName<CallPtr> streams_;
};

}  // namespace wilco::control
