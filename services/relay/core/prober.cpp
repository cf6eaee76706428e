#include "services/relay/core/prober.h"

#include <random>
#include <utility>

#include "services/relay/core/hosted_room.h"

namespace wilco::relay {
namespace {

using namespace std::chrono_literals;

// Several, and others in each turn, so that one player's firewall does not decide.
constexpr std::size_t kClientsInATurn = 4;
constexpr Duration kTurn = 3s;
constexpr Duration kLookForClientsEvery = 100ms;
// A client asks this many others at a time.
constexpr std::size_t kTargetsForAClient = 2;

}  // namespace

void Prober::set_targets(const std::vector<model::Address>& targets) {
  if (std::exchange(targets_, targets) != targets) restart();
}

Time Prober::next_deadline() const {
  return asked_.empty() && (targets_.empty() || context_.connections.empty()) ? kNever : next_turn_at_;
}

void Prober::poll(Time now) {
  if (now < next_deadline()) return;
  std::vector<wire::ConnectionId> earlier = std::exchange(asked_, {});
  bool has_clients = false;
  for (ClientConnection* connection : choose_clients(now)) {
    has_clients = true;
    if (ask(*connection, now)) asked_.push_back(connection->id());
  }
  for (const wire::ConnectionId id : earlier) {
    const auto found = context_.connections.find(id);
    if (found != context_.connections.end() && !std::ranges::contains(asked_, id))
      context_.retransmitter.send(*found->second, context_.fleet_status(), now);
  }
  next_turn_at_ = now + (has_clients ? kTurn : kLookForClientsEvery);
}

// A reservoir sample of those that are settled here.
std::vector<ClientConnection*> Prober::choose_clients(Time now) {
  std::vector<ClientConnection*> chosen;
  if (targets_.empty()) return chosen;
  std::minstd_rand random(context_.random.next<std::uint32_t>());
  std::size_t seen = 0;
  for (const auto& [id, connection] : context_.connections) {
    if (!connection->has_subscribed() || !connection->is_live(now)) continue;
    if (connection->seat().room.hand_over().is_leaving()) continue;
    const std::size_t place = random() % ++seen;
    if (chosen.size() < kClientsInATurn) {
      chosen.push_back(connection);
    } else if (place < kClientsInATurn) {
      chosen[place] = connection;
    }
  }
  return chosen;
}

// False if there is no target but this worker itself.
bool Prober::ask(ClientConnection& connection, Time now) {
  const std::vector<model::Address> own = connection.seat().room.placement().addresses;
  wire::FleetStatus status{.control_lost = true};
  for (std::size_t tried = 0; tried < targets_.size() && status.entry_addresses.size() < kTargetsForAClient;
       ++tried) {
    const model::Address& target = targets_[next_target_++ % targets_.size()];
    if (!std::ranges::contains(own, target)) status.entry_addresses.push_back(target);
  }
  if (status.entry_addresses.empty()) return false;
  status.entry_addresses.append_range(context_.directory.entry_addresses());
  context_.retransmitter.send(connection, status, now);
  return true;
}

}  // namespace wilco::relay
