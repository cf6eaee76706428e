#pragma once

#include <atomic>
#include <thread>

#include "libs/model/basics.h"
#include "libs/posix/descriptor.h"

namespace wilco::control {

// Shuts a socket down when a call on it takes too long, which makes the call fail. TCP's own timeouts do not
// notice a frozen server, or a pooler that has lost its server, and libpq would wait for ever.
class Watchdog {
 public:
  explicit Watchdog(int socket);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

  void start(Duration patience) { deadline_ = std::chrono::steady_clock::now() + patience; }
  void stop() { deadline_ = kNever; }
  bool has_fired() const { return has_fired_; }

 private:
  void watch(const std::stop_token& stop);

  const posix::Descriptor socket_;  // A duplicate, since libpq closes its own when it likes.
  std::atomic<Time> deadline_ = kNever;
  std::atomic<bool> has_fired_ = false;
  std::jthread thread_{[this](const std::stop_token& stop) { watch(stop); }};
};

}  // namespace wilco::control
