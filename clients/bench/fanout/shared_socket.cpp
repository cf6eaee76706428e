#include "clients/bench/fanout/shared_socket.h"

#include <cstring>
#include <deque>

#include "clients/bench/fanout/stamped_reader.h"

namespace wilco::bench {
namespace {

// As much as thousands of players' own sockets would hold.
constexpr int kSharedBufferBytes = 512 << 20;
constexpr Duration kReadSharedEvery = std::chrono::microseconds(200);

// What has come for one address: a Stamp and then the datagram, for each.
using Mailbox = ByteVector;
struct Stamp {
  Time at;
  std::size_t size;
};

// One port, on every address.
class SharedPort {
 public:
  SharedPort() {
    set_option(socket_, SOL_SOCKET, SO_TIMESTAMPNS, 1);
    set_option(socket_, IPPROTO_IP, IP_PKTINFO, 1);
    set_option(socket_, SOL_SOCKET, SO_RCVBUFFORCE, kSharedBufferBytes);
  }

  int socket() const { return socket_.get(); }
  Mailbox*& mailbox_of(in_addr address) { return mailboxes_[ntohl(address.s_addr) & UINT16_MAX]; }

  void sort_arrivals() {
    if (loop::now() < next_read_) return;
    read_stamped(socket(), [this](const Arrival& arrival) {
      Mailbox* mailbox = mailbox_of(arrival.to);
      if (mailbox == nullptr) return;
      const Stamp stamp{arrival.at, arrival.datagram.size()};
      const auto* stamp_bytes = reinterpret_cast<const std::uint8_t*>(&stamp);
      mailbox->insert(mailbox->end(), stamp_bytes, stamp_bytes + sizeof stamp);
      mailbox->insert(mailbox->end(), arrival.datagram.begin(), arrival.datagram.end());
    });
    next_read_ = loop::now() + kReadSharedEvery;
  }

 private:
  Descriptor socket_ = open_socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK);
  std::vector<Mailbox*> mailboxes_ = std::vector<Mailbox*>(UINT16_MAX + 1);
  Time next_read_{};
};

class Share final : public PlayerSocket {
 public:
  Share(SharedPort& port, const sockaddr_in& peer, in_addr address)
      : port_(port), peer_(peer), address_(address) {
    port_.mailbox_of(address_) = &mailbox_;
  }
  ~Share() override { port_.mailbox_of(address_) = nullptr; }

  void send(Bytes datagram) override {
    const cmsghdr header{CMSG_LEN(sizeof(in_pktinfo)), IPPROTO_IP, IP_PKTINFO};
    const in_pktinfo info{.ipi_spec_dst = address_};
    std::array<std::uint8_t, CMSG_SPACE(sizeof info)> source{};
    std::memcpy(source.data(), &header, sizeof header);
    std::memcpy(source.data() + CMSG_LEN(0), &info, sizeof info);
    iovec vector{const_cast<std::uint8_t*>(datagram.data()), datagram.size()};
    const msghdr message{&peer_, sizeof peer_, &vector, 1, &source, sizeof source};
    sendmsg(port_.socket(), &message, 0);
  }

  void drain(const OnDatagram& on_datagram) override {
    port_.sort_arrivals();
    Stamp stamp{};
    for (MutableBytes rest(mailbox_); !rest.empty(); rest = rest.subspan(sizeof stamp + stamp.size)) {
      std::memcpy(static_cast<void*>(&stamp), rest.data(), sizeof stamp);
      on_datagram(rest.subspan(sizeof stamp, stamp.size), stamp.at);
    }
    mailbox_.clear();
  }

 private:
  SharedPort& port_;
  sockaddr_in peer_;
  in_addr address_;
  Mailbox mailbox_;
};

sockaddr_in as_v4(const loop::SocketAddress& address) {
  sockaddr_in v4{};
  std::memcpy(&v4, &address, sizeof v4);
  return v4;
}

}  // namespace

std::unique_ptr<PlayerSocket> share_a_socket(const loop::SocketAddress& peer,
                                             const loop::SocketAddress& from) {
  static std::deque<SharedPort> ports;
  const in_addr address = as_v4(from).sin_addr;
  const auto vacant =
      std::ranges::find(ports, nullptr, [&](SharedPort& port) { return port.mailbox_of(address); });
  return std::make_unique<Share>(vacant != ports.end() ? *vacant : ports.emplace_back(), as_v4(peer),
                                 address);
}

}  // namespace wilco::bench
