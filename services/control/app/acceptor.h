#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "libs/model/basics.h"
#include "libs/posix/listen.h"
#include "services/control/app/connection_table.h"

namespace wilco::control {

// Accepts connections, on a thread of its own. gRPC's own listener stops for good the first time that
// descriptors run out. This one leaves some for the database and the metrics port, and makes room by
// evicting.
class Acceptor {
 public:
  using Handler = std::function<void(int listener, posix::Descriptor connection)>;

  Acceptor(posix::ListeningSockets listening, std::size_t most_connections, ConnectionTable& table,
           Handler handler);

  void stop() { thread_ = {}; }

  // From any thread. Fails while connections cannot be accepted.
  Status health() const;

 private:
  void run(const std::stop_token& stop);
  void accept_from(int listener);
  void make_room(std::size_t ceiling);
  void warn(const std::string& message);

  const posix::ListeningSockets listening_;
  const std::size_t most_connections_;
  ConnectionTable& table_;
  const Handler handler_;
  std::atomic<Time> failing_until_{};
  Time next_warning_{};
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

}  // namespace wilco::control
