#include "clients/sdk/transport/sockets.h"

#include <utility>

namespace wilco::transport {
namespace {

constexpr std::size_t kMaxAddressesOfName = 4;
constexpr std::size_t kMaxLookups = 16;

}  // namespace

Sockets::Sockets(loop::Loop& loop, link::Link& link, loop::Callback after_input)
    : loop_(loop), link_(link), after_input_(std::move(after_input)), run_tasks_(loop, [this] {
        for (const loop::Callback& task : std::exchange(tasks_, {})) task();
      }) {}

void Sockets::later(loop::Callback task) {
  tasks_.push_back(std::move(task));
  run_tasks_.notify();
}

void Sockets::open(const link::Route& route) {
  if (const auto literal = loop::parse_literal(route.address)) {
    later([this, route, peer = *literal] { connect(route, peer); });
    return;
  }
  lookups_.remove_if([](const loop::Lookup& lookup) { return lookup.done(); });
  if (lookups_.size() == kMaxLookups) return;
  lookups_.emplace_back(loop_, route.address, [this, route](const std::vector<loop::SocketAddress>& found) {
    // The system sorts by family, and the first family may be the one that is dead.
    std::unordered_map<int, std::size_t> of_family;
    for (const loop::SocketAddress& peer : found) {
      if (++of_family[peer.ss_family] <= kMaxAddressesOfName / 2) connect(route, peer);
    }
  });
}

void Sockets::connect(const link::Route& route, const loop::SocketAddress& peer) {
  const link::PathId path{++paths_opened_};
  auto socket = std::make_shared<Socket>();
  const auto on_datagram = [this, path](Bytes datagram) { deliver(path, datagram); };
  const auto on_refused = [this, path] { refuse(path); };
  const auto on_data = [on_datagram, on_refused, &deframer = socket->deframer](Bytes data) {
    if (!deframer.feed(data, on_datagram)) on_refused();
  };
  const bool connected = route.carrier == link::Carrier::kUdp
                             ? socket->udp.emplace(loop_, on_datagram, on_refused).connect(peer)
                             : socket->tcp.emplace(loop_, on_data, on_refused).connect(peer);
  if (!connected) return;
  sockets_.emplace(path, std::move(socket));
  link_.on_path(route, path, loop::now());
  after_input_();
}

void Sockets::deliver(link::PathId path, Bytes datagram) {
  const Time now = loop::now();
  link_.on_datagram(path, datagram, now);
  link_.poll(now);
  after_input_();
}

void Sockets::refuse(link::PathId path) {
  link_.on_path_refused(path, loop::now());
  after_input_();
}

void Sockets::send(link::PathId path, Bytes datagram) {
  Socket& socket = *sockets_.at(path);
  if (socket.tcp) {
    framed_.clear();
    wire::append_framed(framed_, datagram);
    socket.tcp->send(framed_);
  } else if (!socket.udp->send(datagram)) {
    later([this, path] { refuse(path); });
  }
}

void Sockets::close(link::PathId path) {
  later([socket = std::move(sockets_.extract(path).mapped())] {});
}

}  // namespace wilco::transport
