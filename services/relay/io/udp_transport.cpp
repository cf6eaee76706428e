#include "services/relay/io/udp_transport.h"

#include <fmt/core.h>
#include <linux/sock_diag.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "services/relay/io/udp_path.h"

namespace wilco::relay {
namespace {

constexpr int kWantedBufferBytes = 8 << 20;
// An ICMP error for an earlier datagram fails the socket's next call, whatever that is.
constexpr int kTriesPastIcmpErrors = 3;

void set_option(int descriptor, int level, int name, int value) {
  // A refusal costs only headroom, which the buffer metrics show.
  (void)setsockopt(descriptor, level, name, &value, sizeof value);
}

Path path_of(const msghdr& header) {
  UdpPath udp{};
  std::memcpy(&udp.peer, header.msg_name, header.msg_namelen);
  if (udp.peer.sin6_family == AF_INET6) udp.peer.sin6_flowinfo = 0;
  if (const cmsghdr* control = CMSG_FIRSTHDR(&header)) {
    udp.has_local = true;
    if (control->cmsg_level == IPPROTO_IP) {
      std::memcpy(&udp.local, CMSG_DATA(control) + offsetof(in_pktinfo, ipi_spec_dst), sizeof(in_addr));
    } else {
      std::memcpy(&udp.local, CMSG_DATA(control) + offsetof(in6_pktinfo, ipi6_addr), sizeof(in6_addr));
    }
  }
  return udp.to_path();
}

template <typename Info>
void put_control(msghdr& header, int level, int type, const Info& info) {
  header.msg_controllen = CMSG_SPACE(sizeof info);
  auto* control = static_cast<cmsghdr*>(header.msg_control);
  control->cmsg_len = CMSG_LEN(sizeof info);
  control->cmsg_level = level;
  control->cmsg_type = type;
  std::memcpy(CMSG_DATA(control), &info, sizeof info);
}

void address_to(msghdr& header, const Path& path) {
  const UdpPath udp = UdpPath::from(path);
  const bool is_v4 = udp.peer.sin6_family == AF_INET;
  *static_cast<sockaddr_in6*>(header.msg_name) = udp.peer;
  header.msg_namelen = is_v4 ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
  header.msg_controllen = 0;
  if (!udp.has_local) return;
  if (is_v4) {
    in_pktinfo info{};
    std::memcpy(&info.ipi_spec_dst, &udp.local, sizeof(in_addr));
    put_control(header, IPPROTO_IP, IP_PKTINFO, info);
  } else {
    put_control(header, IPPROTO_IPV6, IPV6_PKTINFO, in6_pktinfo{.ipi6_addr = udp.local});
  }
}

}  // namespace

void widen_buffers(int descriptor) {
  set_option(descriptor, SOL_SOCKET, SO_RCVBUF, kWantedBufferBytes);
  set_option(descriptor, SOL_SOCKET, SO_SNDBUF, kWantedBufferBytes);
}

UdpTransport::Batch::Batch() {
  for (std::size_t i = 0; i < kBatch; ++i) {
    Slot& slot = slots[i];
    slot.vector = {slot.data.data(), slot.data.size() + sizeof slot.excess};
    headers[i].msg_hdr = {&slot.peer, sizeof slot.peer,    &slot.vector,
                          1,          slot.control.data(), slot.control.size()};
  }
}

Result<std::unique_ptr<UdpTransport>> UdpTransport::open(loop::Loop& loop, const loop::SocketAddress& address,
                                                         Counters& counters, loop::Callback on_readable) {
  const model::Address name = loop::to_address(address);
  const auto failure = [&] {
    return Error{ErrorCode::kUnavailable,
                 fmt::format("cannot listen on UDP {}: {}", to_string(name), std::strerror(errno))};
  };
  const int descriptor = socket(address.ss_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (descriptor < 0) return failure();
  auto transport = std::make_unique<UdpTransport>(descriptor, counters);

  widen_buffers(descriptor);
  const bool is_v6 = address.ss_family == AF_INET6;
  if (is_v6) set_option(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  // Without these, Linux reports success for a datagram that a full queue has dropped.
  set_option(descriptor, IPPROTO_IP, IP_RECVERR, 1);
  if (is_v6) set_option(descriptor, IPPROTO_IPV6, IPV6_RECVERR, 1);
  if (name.is_wildcard())
    set_option(descriptor, is_v6 ? IPPROTO_IPV6 : IPPROTO_IP, is_v6 ? IPV6_RECVPKTINFO : IP_PKTINFO, 1);
  if (bind(descriptor, loop::as_sockaddr(address), sizeof address) != 0) return failure();
  transport->on_readable_ = std::move(on_readable);
  transport->poll_.emplace(loop, transport.get(), uv_poll_init, descriptor);
  loop::check(uv_poll_start(transport->poll_->get(), UV_READABLE, on_poll), "uv_poll_start");
  return transport;
}

// libuv stops polling a socket that has an error to report, and IP_RECVERR makes one of each ICMP message.
void UdpTransport::on_poll(uv_poll_t* poll, int status, int /*events*/) {
  auto* self = static_cast<UdpTransport*>(poll->data);
  if (status < 0) {
    self->discard_reported_errors();
    loop::check(uv_poll_start(poll, UV_READABLE, on_poll), "uv_poll_start");
  }
  self->on_readable_();
}

// They take room from the receive buffer. Anyone can forge one, so nothing is made of them.
void UdpTransport::discard_reported_errors() {
  constexpr int kMostBatches = 16;
  std::array<mmsghdr, kBatch> nowhere{};
  for (int batch = 0; batch < kMostBatches; ++batch) {
    if (recvmmsg(descriptor_, nowhere.data(), kBatch, MSG_ERRQUEUE, nullptr) < static_cast<int>(kBatch))
      return;
  }
}

UdpTransport::UdpTransport(int descriptor, Counters& counters)
    : descriptor_(descriptor), counters_(counters) {}

UdpTransport::~UdpTransport() {
  poll_.reset();
  ::close(descriptor_);
}

std::size_t UdpTransport::receive(const Receiver& receiver, std::size_t limit) {
  std::size_t total = 0;
  for (int errors = 0; total < limit;) {
    const int count = recvmmsg(descriptor_, incoming_.headers.data(), kBatch, 0, nullptr);
    if (count < 0 && errno != EAGAIN && ++errors < kTriesPastIcmpErrors) continue;
    if (count <= 0) break;
    const Time now = loop::now();
    for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
      auto& [header, length] = incoming_.headers[i];
      receiver(path_of(header), {static_cast<const std::uint8_t*>(header.msg_iov->iov_base), length}, now);
      header.msg_namelen = sizeof(Slot::peer);
      header.msg_controllen = sizeof(Slot::control);
    }
    total += static_cast<std::size_t>(count);
    if (static_cast<std::size_t>(count) < kBatch) break;
  }
  return total;
}

void UdpTransport::send(const Path& path, std::size_t size) {
  outgoing_.slots[queued_].vector.iov_len = size;
  address_to(outgoing_.headers[queued_].msg_hdr, path);
  if (++queued_ == kBatch) flush();
}

void UdpTransport::flush() {
  int errors = 0;
  for (std::size_t done = 0; done < queued_;) {
    const int count =
        sendmmsg(descriptor_, &outgoing_.headers[done], static_cast<unsigned>(queued_ - done), 0);
    const bool is_full = count < 0 && (errno == ENOBUFS || errno == EAGAIN);
    if (count < 0 && !is_full && ++errors < kTriesPastIcmpErrors) continue;
    errors = 0;
    // One listener's trouble costs that datagram alone.
    if (count <= 0) counters_.drop(Drop::kSendFailed);
    done += static_cast<std::size_t>(std::max(count, 1));
  }
  queued_ = 0;
}

loop::SocketAddress UdpTransport::address() const {
  loop::SocketAddress bound{};
  socklen_t size = sizeof bound;
  getsockname(descriptor_, reinterpret_cast<sockaddr*>(&bound), &size);
  return bound;
}

SocketStats UdpTransport::stats() const {
  std::array<std::uint32_t, SK_MEMINFO_VARS> info{};
  socklen_t size = sizeof info;
  getsockopt(descriptor_, SOL_SOCKET, SO_MEMINFO, info.data(), &size);
  return {info[SK_MEMINFO_RCVBUF], info[SK_MEMINFO_SNDBUF], info[SK_MEMINFO_DROPS]};
}

}  // namespace wilco::relay
