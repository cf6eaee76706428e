#pragma once

#include <functional>
#include <memory>

#include "libs/config/credentials.h"
#include "libs/model/feed.h"
#include "libs/model/report.h"

namespace wilco::relay {

// A relay's stream to control. It connects, and reconnects, from construction to destruction.
class ControlLink {
 public:
  // Called one at a time, in order, on the link's thread, and never once the destructor has returned.
  struct Callbacks {
    std::function<model::RelayHello()> hello;  // Before each attempt to connect.
    std::function<void(model::Feed)> feed;     // Whole. Each connection's first is a snapshot.
    // On each change; it starts out false. True follows the snapshot. False follows a broken stream, 2 s
    // of silence, or word that control may have been superseded, in which case feeds go on.
    std::function<void(bool)> connected;
  };

  ControlLink(config::Credentials credentials, Callbacks callbacks);
  ControlLink(const ControlLink&) = delete;
  ControlLink& operator=(const ControlLink&) = delete;
  ~ControlLink();

  // From any thread; never blocks. Reports that wait are merged. Those made before a hello are dropped.
  void report(model::RelayReport report);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace wilco::relay
