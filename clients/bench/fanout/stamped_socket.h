#pragma once

#include <functional>

#include "clients/bench/common/sockets.h"

namespace wilco::bench {

// A player's UDP socket. Nobody waits on it, since on loopback the server would pay for each waking: it is
// read now and then, and the kernel says when each datagram came.
class StampedSocket {
 public:
  static std::optional<StampedSocket> open(const loop::SocketAddress& peer,
                                           const std::optional<loop::SocketAddress>& from);

  void send(Bytes datagram) const;
  void drain(const std::function<void(MutableBytes datagram, Time arrived_at)>& on_datagram) const;

 private:
  explicit StampedSocket(Descriptor descriptor) : descriptor_(std::move(descriptor)) {}
  Descriptor descriptor_;
};

}  // namespace wilco::bench
