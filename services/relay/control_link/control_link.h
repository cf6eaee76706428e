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
    // Whole. Each connection's first is a snapshot. While it blocks, control holds the next back.
    std::function<void(model::Feed)> feed;
    // On each change; it starts out false. True follows the snapshot. False follows a broken stream, 2 s
    // of silence, or word that control may have been superseded, in which case feeds go on.
    std::function<void(bool)> connected;
    // Control answered, but will not have this relay: its key is bad, or its name is taken.
    std::function<void(const Error&)> refused;
  };

  ControlLink(config::Credentials credentials, Callbacks callbacks);
  ControlLink(const ControlLink&) = delete;
  ControlLink& operator=(const ControlLink&) = delete;
  ~ControlLink();

  // From any thread; never blocks. Reports that wait are merged. Those made before a hello are dropped.
  void report(model::RelayReport report);
  // Ends the present stream, to get a new snapshot.
  void reconnect();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace wilco::relay
