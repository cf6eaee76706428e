#pragma once

#include <functional>
#include <memory>

#include "clients/bench/common/sockets.h"

namespace wilco::bench {

// A player's end of a UDP flow. Nobody waits on it, since on loopback the server would pay for each waking:
// it is read now and then, and the kernel says when each datagram came.
class PlayerSocket {
 public:
  using OnDatagram = std::function<void(MutableBytes datagram, Time arrived_at)>;

  // `from` is the player's own address, if players have one each. Null if there is no route.
  static std::unique_ptr<PlayerSocket> open(const loop::SocketAddress& peer,
                                            const std::optional<loop::SocketAddress>& from);
  virtual ~PlayerSocket() = default;

  virtual void send(Bytes datagram) = 0;
  virtual void drain(const OnDatagram& on_datagram) = 0;
};

}  // namespace wilco::bench
