#include "services/relay/xdp/xdp_socket.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <cerrno>
#include <thread>

#include "services/relay/io/udp_transport.h"

namespace wilco::relay {
namespace {

constexpr Duration kBetweenTries = std::chrono::milliseconds(50);

Error unavailable(std::string message) { return {ErrorCode::kUnavailable, std::move(message)}; }

}  // namespace

XdpSocket::XdpSocket(Counters& counters) : counters_(counters) {
  for (std::size_t i = 0; i < kChunks; ++i) give_back(&memory_->bytes[i * kChunkBytes]);
}

Result<std::unique_ptr<XdpSocket>> XdpSocket::open(const std::string& interface, std::uint32_t queues,
                                                   Duration patience, Counters& counters) {
  auto socket = std::make_unique<XdpSocket>(counters);
  WILCO_TRY(socket->share_memory());
  std::uint32_t taken = 0;
  for (;; patience -= kBetweenTries) {
    int error = EBUSY;
    for (taken = 0; taken < queues && (error = socket->bind(interface, taken)) == EBUSY;) ++taken;
    if (error == 0) return socket;
    // Past the queues that are switched on, it is EINVAL.
    if (taken == 0) return unavailable(fmt::format("cannot bind an AF_XDP socket: {}", std::strerror(error)));
    if (patience < kBetweenTries) break;
    std::this_thread::sleep_for(kBetweenTries);
  }
  return unavailable(
      fmt::format("each worker needs a queue of its own, and none of the {} is free; run fewer, or add "
                  "queues with ethtool -L",
                  taken));
}

Status XdpSocket::share_memory() {
  const xsk_umem_config config{.fill_size = 1, .comp_size = kChunks, .frame_size = kChunkBytes};
  xsk_umem* shared = nullptr;
  const int error = -xsk_umem__create(&shared, memory_.get(), sizeof(Memory), &to_fill_, &sent_, &config);
  shared_.reset(shared);
  switch (error) {
    case 0:
      return {};
    case EPERM:
      return unavailable("AF_XDP needs the capability CAP_NET_RAW");
    case ENOBUFS:
      return unavailable(fmt::format("each worker locks {} MiB: raise ulimit -l, or grant CAP_IPC_LOCK",
                                     sizeof(Memory) >> 20));
    case EAFNOSUPPORT:
      return unavailable("the kernel has no AF_XDP, or a sandbox forbids that address family");
    default:
      return unavailable(fmt::format("cannot open an AF_XDP socket: {}", std::strerror(error)));
  }
}

int XdpSocket::bind(const std::string& interface, std::uint32_t queue) {
  xsk_socket_config config{.tx_size = kChunks, .bind_flags = XDP_COPY};
  config.libxdp_flags = XSK_LIBXDP_FLAGS__INHIBIT_PROG_LOAD;
  xsk_socket* socket = nullptr;
  const int error =
      -xsk_socket__create(&socket, interface.c_str(), queue, shared_.get(), nullptr, &to_send_, &config);
  if (error != 0) return error;
  socket_.reset(socket);
  widen_buffers(xsk_socket__fd(socket));
  return 0;
}

std::uint8_t* XdpSocket::take_chunk() {
  if (free_chunks_.empty()) reclaim();
  if (free_chunks_.empty()) return nullptr;
  std::uint8_t* chunk = free_chunks_.back();
  free_chunks_.pop_back();
  return chunk;
}

// The ring has a place for every chunk.
void XdpSocket::send(Bytes frame) {
  std::uint32_t place = 0;
  xsk_ring_prod__reserve(&to_send_, 1, &place);
  *xsk_ring_prod__tx_desc(&to_send_, place) = {
      .addr = static_cast<std::uint64_t>(frame.data() - memory_->bytes.data()),
      .len = static_cast<std::uint32_t>(frame.size())};
  xsk_ring_prod__submit(&to_send_, 1);
}

// One call sends only so many, or none while the device is busy.
void XdpSocket::flush() {
  has_backlog_ = false;
  for (std::uint32_t left = unsent(); left > 0;) {
    const int error =
        sendto(xsk_socket__fd(socket_.get()), nullptr, 0, MSG_DONTWAIT, nullptr, 0) < 0 ? errno : 0;
    if (error == EBUSY) counters_.drop(Drop::kSendFailed);
    if (std::exchange(left, unsent()) == unsent()) {
      has_backlog_ = error != ENETDOWN && error != ENXIO;
      break;
    }
  }
  reclaim();
}

void XdpSocket::reclaim() {
  std::uint32_t first = 0;
  const std::uint32_t count = xsk_ring_cons__peek(&sent_, kChunks, &first);
  for (std::uint32_t i = 0; i < count; ++i)
    give_back(&memory_->bytes[*xsk_ring_cons__comp_addr(&sent_, first + i) / kChunkBytes * kChunkBytes]);
  xsk_ring_cons__release(&sent_, count);
}

}  // namespace wilco::relay
