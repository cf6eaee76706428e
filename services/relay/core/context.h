#pragma once

#include <memory_resource>
#include <unordered_map>

#include "libs/crypto/random.h"
#include "services/relay/core/bundler.h"
#include "services/relay/core/directory.h"
#include "services/relay/core/settings.h"

namespace wilco::relay {

// What the parts of one Engine share.
struct Context {
  Context(Settings settings, Outlet& outlet, Counters& counters, crypto::Random& random)
      : settings(std::move(settings)),
        outlet(outlet),
        counters(counters),
        random(random),
        bundler(this->settings.max_hold, outlet, counters) {}

  void send_reliably(Connection& connection, const auto& message, Time now) {
    connection.sender.send(message);
    send_chunks(connection, now);
  }

  void send_chunks(Connection& connection, Time now) {
    while (const auto chunk = connection.sender.next_chunk(now)) {
      bundler.add(connection, *chunk, now);
      bundler.send_soon(connection, now);
    }
    connection.resend_hook.unlink();
    if (connection.sender.next_deadline() != kNever) unacknowledged.push_back(connection);
  }

  bool is_control_lost() const { return control_lost_at != kNever; }

  Settings settings;
  Outlet& outlet;
  Counters& counters;
  crypto::Random& random;
  // Talking draws on the pool alone, which reuses what it is given back. The first 16 MiB, set aside here and
  // not touched until needed, are more than a full worker uses.
  std::pmr::monotonic_buffer_resource arena{16 << 20};
  std::pmr::unsynchronized_pool_resource memory{{.largest_required_pool_block = 4 << 20}, &arena};
  Bundler bundler;
  Directory directory;
  Time control_lost_at = kNever;
  std::unordered_map<wire::ConnectionId, Connection*> connections;  // Candidates' too.
  HookedList<Connection, &Connection::resend_hook> unacknowledged;
};

}  // namespace wilco::relay
