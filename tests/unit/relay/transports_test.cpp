#include <gtest/gtest.h>
#include <unistd.h>

#include "services/relay/io/tcp_transport.h"
#include "services/relay/io/udp_transport.h"

namespace wilco::relay {
namespace {

class Peer {
 public:
  Peer(const loop::SocketAddress& server, int type) : descriptor_(socket(AF_INET, type, 0)) {
    const int small = 1;
    if (type == SOCK_STREAM) setsockopt(descriptor_, SOL_SOCKET, SO_RCVBUF, &small, sizeof small);
    EXPECT_EQ(connect(descriptor_, loop::as_sockaddr(server), sizeof server), 0);
  }
  ~Peer() { close(descriptor_); }

  void send(Bytes bytes) const {
    EXPECT_EQ(::send(descriptor_, bytes.data(), bytes.size(), 0), std::ssize(bytes));
  }
  ByteVector receive() const {
    ByteVector bytes(65536);
    bytes.resize(
        static_cast<std::size_t>(std::max<ssize_t>(recv(descriptor_, bytes.data(), bytes.size(), 0), 0)));
    return bytes;
  }

 private:
  int descriptor_;
};

struct Transports : ::testing::Test {
  void run_until_paths(std::size_t count) {
    while (paths.size() < count) uv_run(loop.get(), UV_RUN_ONCE);
  }

  loop::Loop loop;
  Counters counters;
  std::vector<Path> paths;
  Receiver receiver = [this](const Path& path, Bytes /*datagram*/, Time /*now*/) { paths.push_back(path); };
  std::unique_ptr<UdpTransport> udp = *UdpTransport::open(loop, *loop::parse_literal({"127.0.0.1", 0}),
                                                          counters, [this] { udp->receive(receiver, 100); });
};

TEST_F(Transports, ADatagramThatCannotBeSentIsCountedAndCostsNoOther) {
  const Peer listener(udp->address(), SOCK_DGRAM);
  Peer(udp->address(), SOCK_DGRAM).send(as_bytes("from a port that then closes"));
  listener.send(as_bytes("hello"));
  run_until_paths(2);
  for (std::uint8_t i = 0; i < 100; ++i) {
    for (const Path& path : {paths[0], Path{}, paths[1]}) {
      udp->buffer()[0] = i;
      udp->send(path, 1);
    }
  }
  udp->flush();
  for (std::uint8_t i = 0; i < 100; ++i) EXPECT_EQ(listener.receive(), ByteVector{i});
  EXPECT_EQ(counters.dropped(Drop::kSendFailed), 100);
}

TEST_F(Transports, TcpDropsWholeDatagramsForAReaderWhoIsBehind) {
  TcpTransport tcp(loop, counters, receiver, [] {});
  ASSERT_TRUE(tcp.listen(*loop::parse_literal({"127.0.0.1", 0})).ok());
  const Peer reader(tcp.address(), SOCK_STREAM);
  reader.send(ByteVector{0, 1, 9});
  run_until_paths(1);

  const ByteVector stale(300, 1);
  for (int i = 0; i < 1000; ++i) tcp.send(paths[0], stale);
  const std::int64_t dropped = counters.dropped(Drop::kTcpBacklog);
  EXPECT_GT(dropped, 940) << "no more than about a second of four talkers is kept";

  const ByteVector live(300, 2);
  wire::Deframer deframer;
  int stale_received = 0;
  for (bool is_live = false; !is_live;) {
    tcp.send(paths[0], live);
    ASSERT_TRUE(deframer.feed(reader.receive(), [&](Bytes datagram) {
      is_live = std::ranges::equal(datagram, live);
      stale_received += std::ranges::equal(datagram, stale) ? 1 : 0;
    }));
  }
  EXPECT_EQ(stale_received, 1000 - dropped);
}

}  // namespace
}  // namespace wilco::relay
