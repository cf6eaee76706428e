#pragma once

#include "services/relay/io/udp_transport.h"
#include "services/relay/xdp/next_hops.h"
#include "services/relay/xdp/xdp_socket.h"

namespace wilco::relay {

// Sends sealed datagrams past the kernel's UDP stack. The socket beneath it receives, and sends the rest:
// handshakes, and whatever does not leave by this interface to a known neighbour.
class XdpTransport final : public DatagramTransport {
 public:
  static Result<std::unique_ptr<XdpTransport>> open(loop::Loop& loop, const std::string& interface,
                                                    UdpTransport& udp, Counters& counters);

  XdpTransport(loop::Loop& loop, std::unique_ptr<XdpSocket> socket, NextHops next_hops, UdpTransport& udp,
               Counters& counters);

  std::size_t receive(const Receiver& receiver, std::size_t limit) override {
    return udp_.receive(receiver, limit);
  }
  wire::Datagram& buffer() override { return datagram_in(chunk_); }
  void send(const Path& path, std::size_t size) override;
  void flush() override;
  bool has_backlog() const override { return socket_->has_backlog(); }

 private:
  // As many as the kernel sends in one call.
  static constexpr std::size_t kBatch = 32;

  // Its headers are written a little later, when its route has reached the cache.
  struct Waiting {
    Path path;
    Flow flow;
    std::uint8_t* chunk;
    std::size_t size;
  };

  static wire::Datagram& datagram_in(std::uint8_t* chunk);
  void refresh();
  void dispatch(const Waiting& waiting);
  void send_by_socket(const Path& path, std::uint8_t* chunk, std::size_t size);

  std::unique_ptr<XdpSocket> socket_;
  NextHops next_hops_;
  UdpTransport& udp_;
  Counters& counters_;
  IpAddress bound_address_;
  std::uint16_t port_;
  std::uint8_t* chunk_;
  std::vector<Waiting> waiting_;
  std::uint16_t serial_ = 0;
  loop::Timer refresher_;
};

}  // namespace wilco::relay
