#include "services/control/core/entry_addresses.h"

#include <ranges>

#include "libs/wire/token.h"

namespace wilco::control {

void append_new(std::vector<model::Address>& list, const std::vector<model::Address>& more,
                std::size_t most) {
  for (const model::Address& address : more) {
    if (list.size() < most && !std::ranges::contains(list, address)) list.push_back(address);
  }
}

void add_entry_addresses(std::vector<model::Address>& addresses, const RelayRegistry& relays,
                         const Options& options, bool any_may_be_up) {
  const std::size_t most = wire::kMaxTokenAddresses;
  const std::size_t before_entries = most - std::min(options.entry_addresses.size(), most / 2);
  const auto is_usable = [](const WorkerStatus& worker) { return worker.reachability.is_usable(); };
  std::vector<model::Address> unreachable;
  std::vector<model::Address> leaving;
  for (const auto& [name, relay] : relays.all()) {
    if (!relay.attached) continue;
    const auto usable = std::ranges::find_if(relay.workers, is_usable);
    if (usable == relay.workers.end()) {
      if (!relay.draining()) append_new(unreachable, relay.record.workers.front(), most);
    } else {
      append_new(relay.draining() ? leaving : addresses, relay.record.workers[usable - relay.workers.begin()],
                 before_entries);
    }
  }
  append_new(addresses, options.entry_addresses, most);
  // While the others are in doubt, a relay that drains may be the only one that answers.
  if (!unreachable.empty()) append_new(addresses, leaving, most);
  append_new(addresses, unreachable, most);
  if (!any_may_be_up && !addresses.empty()) return;
  for (const auto& [name, relay] : relays.all()) append_new(addresses, relay.record.workers.front(), most);
}

bool leads_to_usable_relay(const std::vector<model::Address>& addresses, const RelayRegistry& relays,
                           const Options& options) {
  const auto is_listed = [&](const std::vector<model::Address>& live) {
    return std::ranges::find_first_of(live, addresses) != live.end();
  };
  for (const auto& [name, relay] : relays.all()) {
    for (const auto& [worker, own] : std::views::zip(relay.workers, relay.record.workers)) {
      if (relay.attached && worker.reachability.is_usable() && is_listed(own)) return true;
    }
  }
  return is_listed(options.entry_addresses);
}

}  // namespace wilco::control
