#pragma once

#include <memory_resource>
#include <unordered_map>

#include "libs/crypto/random.h"
#include "services/relay/core/control_status.h"
#include "services/relay/core/directory.h"
#include "services/relay/core/retransmitter.h"
#include "services/relay/core/settings.h"
#include "services/relay/routing/net_catalog.h"

namespace wilco::relay {

// What the parts of one Engine share.
struct Context {
  Context(EngineSettings settings, Outlet& outlet, Counters& counters, crypto::Random& random)
      : settings(std::move(settings)),
        outlet(outlet),
        counters(counters),
        random(random),
        bundler(this->settings.max_hold, outlet, counters) {}

  wire::FleetStatus fleet_status() const { return {control.is_lost(), directory.entry_addresses()}; }

  EngineSettings settings;
  Outlet& outlet;
  Counters& counters;
  crypto::Random& random;
  // Talking draws on the pool alone, which reuses what it is given back. The first 16 MiB, set aside here and
  // not touched until needed, are more than a full worker uses.
  std::pmr::monotonic_buffer_resource arena{16 << 20};
  std::pmr::unsynchronized_pool_resource memory{{.largest_required_pool_block = 4 << 20}, &arena};
  Bundler bundler;
  Retransmitter retransmitter{bundler};
  Directory directory;
  routing::NetCatalogCache catalogs;
  ControlStatus control;
  std::uint64_t round = 0;                                                // Each Engine::poll() begins one.
  std::unordered_map<wire::ConnectionId, ClientConnection*> connections;  // Those of pending handshakes too.
};

}  // namespace wilco::relay
