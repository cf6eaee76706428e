#include "clients/sdk/transport/link_sockets.h"

#include <fmt/format.h>

#include <utility>

#include "libs/loop/host_process.h"
#include "libs/model/text.h"

namespace wilco::transport {
namespace {

constexpr std::size_t kMaxAddressesOfName = 4;
constexpr std::size_t kMaxLookups = 64;

}  // namespace

LinkSockets::LinkSockets(loop::Loop& loop, link::Link& link, ProxySettings proxy, loop::Callback after_input)
    : loop_(loop),
      link_(link),
      proxy_(std::move(proxy)),
      after_input_(std::move(after_input)),
      run_tasks_(loop, [this] {
        for (const loop::Callback& task : std::exchange(tasks_, {})) task();
      }) {}

void LinkSockets::later(loop::Callback task) {
  tasks_.push_back(std::move(task));
  run_tasks_.notify();
}

void LinkSockets::open(const link::Route& route) {
  if (route.carrier == link::Carrier::kTcp && proxy_.applies_to(route.address.host)) {
    if (const auto proxy = parse_proxy_url(proxy_.url); proxy.ok()) {
      dial(route, *proxy);
    } else {
      proxy_trouble_ = proxy.error().message;
    }
  }
  dial(route, std::nullopt);
}

void LinkSockets::dial(const link::Route& route, const std::optional<HttpProxy>& proxy) {
  const model::Address& address = proxy ? proxy->address : route.address;
  if (proxy && proxy_trouble_.empty())
    proxy_trouble_ = fmt::format("no answer from the proxy {}", model::printable(to_string(address)));
  if (const auto literal = loop::parse_literal(address)) {
    later([this, route, proxy, peer = *literal] { connect(route, proxy, peer); });
    return;
  }
  const auto on_found = [this, route, proxy](const Result<std::vector<loop::SocketAddress>>& found) {
    if (!found.ok()) {
      (proxy ? proxy_trouble_ : lookup_trouble_) = model::printable(found.error().message);
      return;
    }
    // The system sorts by family, and the first family may be the one that is dead.
    std::unordered_map<int, std::size_t> of_family;
    for (const loop::SocketAddress& peer : *found) {
      if (++of_family[peer.ss_family] <= kMaxAddressesOfName / 2) connect(route, proxy, peer);
    }
  };
  std::erase_if(lookups_, [](const auto& entry) { return entry.second.done(); });
  if (lookups_.size() < kMaxLookups)
    lookups_.try_emplace({route.address, route.carrier, proxy.has_value()}, loop_, address, on_found);
}

void LinkSockets::connect(const link::Route& route, const std::optional<HttpProxy>& proxy,
                          const loop::SocketAddress& peer) {
  loop::protect_host_process();
  const link::PathId path{++paths_opened_};
  auto socket = std::make_shared<Socket>();
  const auto on_datagram = [this, path](Bytes datagram) { deliver(path, datagram); };
  const auto on_data = [this, path, &self = *socket](Bytes data) { receive(path, self, data); };
  const auto on_refused = [this, path] { refuse(path); };
  const bool connected = route.carrier == link::Carrier::kUdp
                             ? socket->udp.emplace(loop_, on_datagram, on_refused).connect(peer)
                             : socket->tcp.emplace(loop_, on_data, on_refused).connect(peer);
  if (!connected) return;
  if (proxy) socket->tcp->send(as_bytes(socket->tunnel.emplace(*proxy, route.address).request()));
  sockets_.emplace(path, std::move(socket));
  link_.on_path(route, path, loop::now());
  after_input_();
}

void LinkSockets::receive(link::PathId path, Socket& socket, Bytes data) {
  if (!sockets_.contains(path)) return;
  if (socket.tunnel && !socket.tunnel->is_open()) {
    const auto rest = socket.tunnel->receive(data);
    if (!rest.ok()) {
      proxy_trouble_ = rest.error().message;
      refuse(path);
      return;
    }
    if (!socket.tunnel->is_open()) return;
    proxy_trouble_ = "the proxy opened a tunnel, but no relay answered in it";
    if (!socket.waiting.empty()) send(path, std::exchange(socket.waiting, {}));
    data = *rest;
  }
  if (!socket.deframer.feed(data, [&](Bytes datagram) { deliver(path, datagram); })) refuse(path);
}

std::string LinkSockets::diagnosis() const {
  const bool both = !lookup_trouble_.empty() && !proxy_trouble_.empty();
  return lookup_trouble_ + (both ? "; " : "") + proxy_trouble_;
}

void LinkSockets::deliver(link::PathId path, Bytes datagram) {
  const Time now = loop::now();
  link_.on_datagram(path, datagram, now);
  link_.poll(now);
  after_input_();
}

void LinkSockets::refuse(link::PathId path) {
  link_.on_path_refused(path, loop::now());
  after_input_();
}

void LinkSockets::send(link::PathId path, Bytes datagram) {
  Socket& socket = *sockets_.at(path);
  if (socket.tunnel && !socket.tunnel->is_open()) {
    socket.waiting.assign(datagram.begin(), datagram.end());
  } else if (socket.tcp) {
    framed_.clear();
    wire::append_framed(framed_, datagram);
    socket.tcp->send(framed_);
  } else if (!socket.udp->send(datagram)) {
    later([this, path] { refuse(path); });
  }
}

void LinkSockets::close(link::PathId path) {
  later([socket = std::move(sockets_.extract(path).mapped())] {});
}

}  // namespace wilco::transport
