#pragma once

#include <list>
#include <memory>
#include <unordered_map>

#include "clients/sdk/link/link.h"
#include "libs/loop/tcp_stream.h"
#include "libs/loop/udp_socket.h"
#include "libs/wire/tcp_framing.h"

namespace wilco::transport {

// A Link's Network on libuv.
class Sockets final : public link::Network {
 public:
  // `link` may still be under construction. `after_input` runs after each call into it.
  Sockets(loop::Loop& loop, link::Link& link, loop::Callback after_input);

  void open(const link::Route& route) override;
  void send(link::PathId path, Bytes datagram) override;
  void close(link::PathId path) override;

 private:
  struct Socket {
    std::optional<loop::UdpSocket> udp;
    std::optional<loop::TcpStream> tcp;
    wire::Deframer deframer;
  };

  void connect(const link::Route& route, const loop::SocketAddress& peer);
  void deliver(link::PathId path, Bytes datagram);
  void refuse(link::PathId path);
  // The Link is never called back from inside its own call, nor a socket freed inside its callback.
  void later(loop::Callback task);

  loop::Loop& loop_;
  link::Link& link_;
  loop::Callback after_input_;
  std::unordered_map<link::PathId, std::shared_ptr<Socket>> sockets_;
  std::list<loop::Lookup> lookups_;
  std::uint32_t paths_opened_ = 0;
  ByteVector framed_;
  std::vector<loop::Callback> tasks_;
  loop::Wakeup run_tasks_;
};

}  // namespace wilco::transport
