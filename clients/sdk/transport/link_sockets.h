#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "clients/sdk/link/link.h"
#include "clients/sdk/transport/http_proxy.h"
#include "libs/loop/tcp_stream.h"
#include "libs/loop/udp_socket.h"
#include "libs/wire/tcp_framing.h"

namespace wilco::transport {

// A Link's Network on libuv. With a proxy, a TCP route is tried both through it and directly.
class LinkSockets final : public link::Network {
 public:
  // `link` may still be under construction. `after_input` runs after each call into it.
  LinkSockets(loop::Loop& loop, link::Link& link, ProxySettings proxy, loop::Callback after_input);

  void open(const link::Route& route) override;
  void send(link::PathId path, Bytes datagram) override;
  void close(link::PathId path) override;
  std::string diagnosis() const override;

 private:
  struct Socket {
    std::optional<loop::UdpSocket> udp;
    std::optional<loop::TcpStream> tcp;
    wire::Deframer deframer;
    std::optional<ProxyTunnel> tunnel;
    ByteVector waiting;  // The last datagram that was sent before the tunnel opened.
  };

  // Connects to each address of the route's relay, or of `proxy`.
  void dial(const link::Route& route, const std::optional<HttpProxy>& proxy);
  void connect(const link::Route& route, const std::optional<HttpProxy>& proxy,
               const loop::SocketAddress& peer);
  void receive(link::PathId path, Socket& socket, Bytes data);
  void deliver(link::PathId path, Bytes datagram);
  void refuse(link::PathId path);
  // The Link is never called back from inside its own call, nor a socket freed inside its callback.
  void later(loop::Callback task);

  loop::Loop& loop_;
  link::Link& link_;
  ProxySettings proxy_;
  loop::Callback after_input_;
  std::unordered_map<link::PathId, std::shared_ptr<Socket>> sockets_;
  // By relay, carrier, and whether it is the proxy's name that is looked up.
  std::map<std::tuple<model::Address, link::Carrier, bool>, loop::Lookup> lookups_;
  std::string lookup_trouble_;
  std::string proxy_trouble_;
  std::uint32_t paths_opened_ = 0;
  ByteVector framed_;
  std::vector<loop::Callback> tasks_;
  loop::Wakeup run_tasks_;
};

}  // namespace wilco::transport
