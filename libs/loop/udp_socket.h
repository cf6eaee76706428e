#pragma once

#include "libs/loop/handles.h"
#include "libs/loop/resolver.h"

namespace wilco::loop {

// A UDP socket that talks to one peer.
class UdpSocket {
 public:
  // `on_refused` runs when the system reports an error, such as a closed port. Neither may destroy the
  // socket.
  UdpSocket(Loop& loop, std::function<void(Bytes)> on_datagram, Callback on_refused);

  // False if there is no route, or no such address family here.
  bool connect(const SocketAddress& peer);
  // Never waits: with the buffer full, the datagram is lost. False if the system reports another error.
  bool send(Bytes datagram);

 private:
  std::function<void(Bytes)> on_datagram_;
  Callback on_refused_;
  std::array<char, 1500> buffer_{};
  Handle<uv_udp_t> handle_;
};

}  // namespace wilco::loop
