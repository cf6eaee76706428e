#pragma once

// Where clients are told to ask for their room. Any relay can send them on to the right one.

#include "services/control/core/relay_registry.h"

namespace wilco::control {

// Fills the list up to what a token holds: relays that take rooms, by name, then the operator's entry
// addresses. Relays that are unreachable come after those. Those that are leaving or down come only if there
// is nothing else, or with `any_may_be_up`.
void add_entry_addresses(std::vector<model::Address>& addresses, const RelayRegistry& relays,
                         const Options& options, bool any_may_be_up);

// Whether one of them is the operator's, or that of an attached worker that players can use.
bool leads_to_usable_relay(const std::vector<model::Address>& addresses, const RelayRegistry& relays,
                           const Options& options);

void append_new(std::vector<model::Address>& list, const std::vector<model::Address>& more, std::size_t most);

}  // namespace wilco::control
