#include "tests/sim/world/client_network.h"

#include "tests/sim/world/relay.h"

namespace wilco::sim {

ClientNetwork::ClientNetwork(World& world, const LinkProfile& profile)
    : up(profile, world.random.next<std::uint64_t>()),
      down(profile, world.random.next<std::uint64_t>()),
      world_(world),
      id_(static_cast<std::uint32_t>(world.clients.size())) {
  world.clients.push_back(this);
}

ClientNetwork::~ClientNetwork() { world_.clients[id_] = nullptr; }

void ClientNetwork::schedule(Time when, std::function<void(link::Link&, Time)> action) {
  world_.at(when, [&world = world_, id = id_, action = std::move(action)] {
    if (ClientNetwork* self = world.clients[id]) self->act(action);
  });
}

void ClientNetwork::open(const link::Route& route) {
  schedule(world_.now(), [this, route](link::Link& link, Time now) {
    const link::PathId path{++last_number_};
    sockets_[path] = {route, last_number_};
    link.on_path(route, path, now);
  });
}

std::vector<Time> ClientNetwork::arrivals(BadLink& direction, wire::Carrier carrier) const {
  if (carrier == wire::Carrier::kTcp && direction.profile.loss < 1)
    return {world_.now() + direction.profile.delay};
  return udp_blocked ? std::vector<Time>{} : direction.arrivals(world_.now());
}

void ClientNetwork::send(link::PathId path, Bytes datagram) {
  if (on_send) on_send(datagram);
  const Socket& socket = sockets_.at(path);
  const auto found = world_.relays.find(socket.route.address);
  if (found == world_.relays.end() || socket.port == 0 || cannot_reach.contains(socket.route.address)) return;
  if (cannot_send_to.contains(socket.route.address)) return;
  if (world_.now() <
      reachable_at_.try_emplace(socket.route.address, world_.now() + slow_to_move).first->second)
    return;
  const wire::Carrier carrier = socket.route.carrier;
  for (const Time when : arrivals(up, carrier)) {
    world_.at(when, [&world = world_, &relay = *found->second, id = id_, path,
                     from = path_of({id_, socket.port}, carrier),
                     bytes = ByteVector(datagram.begin(), datagram.end())] {
      if (relay.unreachable) return;
      if (relay.is_running()) return relay.receive(from, bytes);
      if (ClientNetwork* self = world.clients[id]) {
        self->schedule(world.now() + self->down.profile.delay,
                       [path](link::Link& link, Time now) { link.on_path_refused(path, now); });
      }
    });
  }
}

void ClientNetwork::carry_down(std::uint32_t port, wire::Carrier carrier, Bytes datagram) {
  for (const Time when : arrivals(down, carrier)) {
    schedule(when,
             [this, port, bytes = ByteVector(datagram.begin(), datagram.end())](link::Link& link, Time now) {
               const auto socket =
                   std::ranges::find(sockets_, port, [](const auto& item) { return item.second.port; });
               if (socket == sockets_.end() || cannot_reach.contains(socket->second.route.address)) return;
               if (cannot_hear.contains(socket->second.route.address)) return;
               link.on_datagram(socket->first, bytes, now);
             });
  }
}

void ClientNetwork::rebind() {
  for (auto& [path, socket] : sockets_) socket.port = ++last_number_;
}

void ClientNetwork::change_network() {
  for (auto& [path, socket] : sockets_) socket.port = 0;
}

bool ClientNetwork::uses_tcp() const {
  return std::ranges::any_of(
      sockets_, [](const auto& item) { return item.second.route.carrier == link::Carrier::kTcp; });
}

}  // namespace wilco::sim
