#include "clients/bench/fanout/player_socket.h"

#include "clients/bench/fanout/shared_socket.h"
#include "clients/bench/fanout/stamped_reader.h"

namespace wilco::bench {
namespace {

class OwnSocket final : public PlayerSocket {
 public:
  explicit OwnSocket(Descriptor descriptor) : descriptor_(std::move(descriptor)) {
    set_option(descriptor_, SOL_SOCKET, SO_TIMESTAMPNS, 1);
  }

  void send(Bytes datagram) override { ::send(descriptor_.get(), datagram.data(), datagram.size(), 0); }
  void drain(const OnDatagram& on_datagram) override {
    read_stamped(descriptor_.get(),
                 [&](const Arrival& arrival) { on_datagram(arrival.datagram, arrival.at); });
  }

 private:
  Descriptor descriptor_;
};

}  // namespace

std::unique_ptr<PlayerSocket> PlayerSocket::open(const loop::SocketAddress& peer,
                                                 const std::optional<loop::SocketAddress>& from) {
  if (from) return share_a_socket(peer, *from);
  auto descriptor = connect_to(peer, SOCK_DGRAM | SOCK_NONBLOCK);
  return descriptor ? std::make_unique<OwnSocket>(*std::move(descriptor)) : nullptr;
}

}  // namespace wilco::bench
