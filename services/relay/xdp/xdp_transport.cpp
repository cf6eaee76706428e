#include "services/relay/xdp/xdp_transport.h"

#include "services/relay/io/udp_path.h"
#include "services/relay/xdp/headers.h"

namespace wilco::relay {
namespace {

constexpr std::size_t kHeadroom = 64;
static_assert(kLongestHeaders <= kHeadroom && kHeadroom + wire::kMaxDatagram <= XdpSocket::kChunkBytes);
// The kernel frees the queue of a relay that has just ended a little later.
constexpr Duration kWaitForAQueue = std::chrono::seconds(2);
constexpr Duration kRefreshEvery = std::chrono::seconds(1);

IpAddress host_of(const loop::SocketAddress& address) {
  sockaddr_in6 either{};
  std::memcpy(&either, &address, sizeof either);
  return IpAddress::of(either);
}

}  // namespace

Result<std::unique_ptr<XdpTransport>> XdpTransport::open(loop::Loop& loop, const std::string& interface,
                                                         UdpTransport& udp, Counters& counters) {
  auto kernel = KernelTables::open();
  WILCO_TRY(kernel);
  const auto usable = kernel->interface(interface);
  WILCO_TRY(check_usable(usable));
  auto socket = XdpSocket::open(interface, usable->queues, kWaitForAQueue, counters);
  WILCO_TRY(socket);
  NextHops next_hops(*std::move(kernel), interface, *usable, loop::to_address(udp.address()).port);
  return std::make_unique<XdpTransport>(loop, *std::move(socket), std::move(next_hops), udp, counters);
}

XdpTransport::XdpTransport(loop::Loop& loop, std::unique_ptr<XdpSocket> socket, NextHops next_hops,
                           UdpTransport& udp, Counters& counters)
    : socket_(std::move(socket)),
      next_hops_(std::move(next_hops)),
      udp_(udp),
      counters_(counters),
      bound_address_(host_of(udp.address())),
      port_(loop::to_address(udp.address()).port),
      chunk_(socket_->take_chunk()),
      refresher_(loop, [this] { refresh(); }) {
  waiting_.reserve(kBatch);
  refresher_.set(loop::now() + kRefreshEvery);
}

// An interface that is made anew, as when its driver is reloaded, needs a new socket.
void XdpTransport::refresh() {
  refresher_.set(loop::now() + kRefreshEvery);
  const auto successor = next_hops_.refresh();
  if (!successor || !check_usable(successor).ok()) return;
  auto socket = XdpSocket::open(next_hops_.interface_name(), successor->queues, {}, counters_);
  if (!socket.ok()) return;
  flush();
  socket_ = *std::move(socket);
  chunk_ = socket_->take_chunk();
  next_hops_.move_to(*successor);
}

wire::Datagram& XdpTransport::datagram_in(std::uint8_t* chunk) {
  return *reinterpret_cast<wire::Datagram*>(chunk + kHeadroom);
}

void XdpTransport::send(const Path& path, std::size_t size) {
  // Only a proven address gets a sealed datagram, so a flood of hellos cannot fill the caches.
  if (!wire::has_type(buffer(), wire::PacketType::kDownlink)) return send_by_socket(path, chunk_, size);
  std::uint8_t* next_chunk = socket_->take_chunk();
  if (next_chunk == nullptr) return send_by_socket(path, chunk_, size);

  const UdpPath udp = UdpPath::from(path);
  const Flow flow{udp.has_local ? IpAddress(udp.peer.sin6_family, &udp.local) : bound_address_,
                  IpAddress::of(udp.peer)};
  next_hops_.prefetch(flow);
  waiting_.push_back({path, flow, std::exchange(chunk_, next_chunk), size});
  if (waiting_.size() == kBatch) flush();
}

void XdpTransport::dispatch(const Waiting& waiting) {
  const sockaddr_in6 peer = UdpPath::from(waiting.path).peer;
  // A link-local address does not say which interface it is on.
  const bool is_scoped = peer.sin6_family == AF_INET6 && peer.sin6_scope_id != 0;
  const MacAddress* next_hop = is_scoped ? nullptr : next_hops_.find(waiting.flow);
  if (next_hop == nullptr) {
    send_by_socket(waiting.path, waiting.chunk, waiting.size);
    return socket_->give_back(waiting.chunk);
  }
  const Envelope envelope{next_hops_.own_mac(),  *next_hop, waiting.flow, port_,
                          ntohs(peer.sin6_port), ++serial_};
  socket_->send(prepend_headers(envelope, MutableBytes(datagram_in(waiting.chunk)).first(waiting.size)));
  counters_.xdp_datagrams_out.add();
}

void XdpTransport::send_by_socket(const Path& path, std::uint8_t* chunk, std::size_t size) {
  std::copy_n(datagram_in(chunk).begin(), size, udp_.buffer().begin());
  udp_.send(path, size);
}

void XdpTransport::flush() {
  for (const Waiting& waiting : waiting_) dispatch(waiting);
  waiting_.clear();
  udp_.flush();
  socket_->flush();
}

}  // namespace wilco::relay
