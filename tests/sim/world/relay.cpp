#include "tests/sim/world/relay.h"

#include "tests/sim/world/client_network.h"

namespace wilco::sim {

relay::Path path_of(Endpoint endpoint, wire::Carrier carrier) {
  relay::Path path{.carrier = carrier};
  wire::Writer{path.bytes}(endpoint.client, endpoint.port);
  return path;
}

Relay::Relay(World& world, const std::string& name, relay::EngineSettings settings)
    : world_(world),
      address_{name, 7400},
      settings_(std::move(settings)),
      random_(world.random.next<std::uint64_t>()),
      alarm_(world, [this] { poll(); }) {
  settings_.name = name;
  world.relays[address_] = this;
  start();
}

void Relay::start() {
  relay::Outlet& outlet = *this;
  engine_.emplace(settings_, 0, outlet, counters_, random_);
}

void Relay::apply(const model::Feed& feed) {
  engine_->apply(feed, world_.now());
  poll();
}

void Relay::set_control_lost(bool lost, Time since) {
  engine_->set_control_lost(lost, world_.now(), std::min(since, world_.now()));
  poll();
}

model::RelayReport Relay::collect() {
  model::RelayReport report;
  engine_->collect(report);
  return report;
}

void Relay::receive(relay::Path path, Bytes datagram) {
  if (world_.now() < frozen_until) {
    return world_.at(frozen_until, [this, path, bytes = ByteVector(datagram.begin(), datagram.end())] {
      if (engine_) receive(path, bytes);
    });
  }
  path.max_datagram = max_datagram;
  engine_->on_datagram(path, datagram, world_.now());
  alarm_.set(engine_->next_deadline());
}

model::WorkerLoad Relay::load() const {
  return {.connections = static_cast<std::uint32_t>(counters_.connections.get()),
          .hellos = static_cast<std::uint64_t>(counters_.genuine_hellos.get()),
          .uplinks = static_cast<std::uint64_t>(counters_.genuine_uplinks.get())};
}

void Relay::poll() {
  if (!engine_) return;
  if (world_.now() < frozen_until) return alarm_.set(frozen_until);
  engine_->poll(world_.now());
  alarm_.set(engine_->next_deadline());
}

void Relay::send(const relay::Path& path, std::size_t size) {
  const Bytes datagram = Bytes(buffer_).first(size);
  if (on_send) on_send(path, datagram);
  Endpoint to;
  wire::Reader{path.bytes}(to.client, to.port);
  if (unreachable || replies_are_lost) return;
  if (to.client >= world_.clients.size() || world_.clients[to.client] == nullptr) return;
  world_.clients[to.client]->carry_down(to.port, path.carrier, datagram);
}

}  // namespace wilco::sim
