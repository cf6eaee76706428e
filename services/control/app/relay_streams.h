#pragma once

#include "libs/rpc/relay_messages.h"
#include "services/control/app/metrics.h"
#include "services/control/core/control.h"

namespace wilco::control {

// Joins relays' streams to the core. End the calls before this goes.
class RelayStreams {
 public:
  RelayStreams(Control& control, ControlMetrics& metrics) : control_(control), metrics_(metrics) {}

  void attach(const CallPtr& call);
  // Tells the core of streams that have ended.
  void notice_losses();
  void drop(const std::string& relay, const char* why);
  void send_feeds(bool lease_lapsed);

 private:
  struct RelayStream {
    CallPtr call;
    rpc::FeedEncoder encoder;
    Time congested_since = kNever;
  };

  Result<std::string> greet(const CallPtr& call, const v1::AttachRequest& request);
  void note_congestion();

  Control& control_;
  ControlMetrics& metrics_;
  ByName<RelayStream> streams_;
};

}  // namespace wilco::control
