#pragma once

#include <unordered_set>

#include "services/control/app/call.h"
#include "services/control/app/connection_table.h"

namespace wilco::control {

// Bounds the memory of requests that are still arriving. gRPC gathers a whole message, of any size, before it
// checks the size or shows it. So this compares what each socket has received with what its calls have been
// given, and while the difference over all sockets is too large, fails the calls of those who hold most. On
// the loop.
class UploadLimiter {
 public:
  explicit UploadLimiter(ConnectionTable& table) : table_(table) {}

  void watch(const CallPtr& call);
  void check(Time now);

 private:
  struct Sender {
    std::string peer;
    std::string key;
    std::unordered_set<CallPtr> calls;
    std::optional<std::uint64_t> received;  // At the last measurement.
    std::size_t explained = 0;              // Bytes of what has arrived whole since then.
    std::size_t held = 0;
  };

  std::size_t measure(Duration elapsed);
  void shed(std::size_t total);
  void fail_uploads(Sender& sender);

  ConnectionTable& table_;
  std::unordered_map<std::string, Sender> senders_;  // Those with an open call, by gRPC's name for the peer.
  Time next_look_{};
  Time measured_at_{};
  std::size_t least_resident_ = 0;  // Since then.
};

}  // namespace wilco::control
