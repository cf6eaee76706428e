#include "services/control/core/fleet.h"

#include <fmt/core.h>

#include "libs/wire/token.h"
#include "services/control/core/entry_addresses.h"

namespace wilco::control {

Result<std::string> Fleet::attach(const model::RelayHello& hello) {
  const auto identified = relays_.identify(hello);
  WILCO_TRY(identified);
  RelayProcess& relay = **identified;
  const bool has_restarted = relay.record.instance != hello.instance;
  if (relay.attached) detach(relay, false);
  confirmation_.clear(relay);
  relays_.attach(relay, hello);
  terms_.take_hello(hello);
  adoption_.take_hello(relay, hello, has_restarted);
  scheduler_.place_unplaced();
  refresh_addresses();
  return relay.record.name;
}

void Fleet::report(const std::string& name, const model::RelayReport& report) {
  RelayProcess* relay = relays_.find(name);
  if (relay == nullptr || !relay->attached) return;
  terms_.take_report(report);
  relays_.take_report(*relay, report);
  for (const model::HeldRoom& held : report.released) placements_.release(*relay, held);
  for (const model::HeldRoom& held : report.stranded) scheduler_.undo_move(*relay, held);
  for (const std::string& room : report.redirected) reachability_.note_redirect(room);
  placements_.announce_loaded();
}

void Fleet::lose(const std::string& name, bool may_be_cut_off) {
  RelayProcess* relay = relays_.find(name);
  if (relay == nullptr || !relay->attached) return;
  detach(*relay, may_be_cut_off);
  scheduler_.place_unplaced();
  refresh_addresses();
}

void Fleet::detach(RelayProcess& relay, bool may_be_cut_off) {
  const bool missed_feeds = !relay.has(context_.clock.upcoming());
  relays_.detach(relay, may_be_cut_off);
  confirmation_.suspect(relay, placements_.remove_holders(relay), missed_feeds);
}

std::vector<std::string> Fleet::tick() {
  std::vector<std::string> silent = relays_.silent_relays();
  for (const std::string& name : silent) detach(*relays_.find(name), true);
  adoption_.tick();
  reachability_.tick();
  scheduler_.place_unplaced();
  if (adoption_.is_over()) scheduler_.rebalance();
  confirmation_.tick();
  if (adoption_.is_over()) {
    for (auto& [name, relay] : relays_.all())
      relay.record.may_serve = relay.attached || confirmation_.is_suspected(relay);
    relays_.forget_departed();
  }
  refresh_addresses();
  return silent;
}

void Fleet::discount_pause(Duration pause) {
  adoption_.discount_pause(pause);
  relays_.discount_pause(pause);
}

Status Fleet::order_drain(const std::string& name, bool drain) {
  RelayProcess* relay = relays_.find(name);
  if (relay == nullptr)
    return Error{ErrorCode::kNotFound, fmt::format("no relay is named {}", model::quoted(name))};
  relay->record.drain_ordered = drain;
  if (drain) relay->may_be_cut_off = false;
  refresh_addresses();
  return {};
}

void Fleet::open(const std::string& room, const std::string& region) {
  if (RoomPlacement* opened = placements_.open(room, region)) scheduler_.place(*opened);
}

void Fleet::close(const std::string& room) {
  confirmation_.note_closed(room);
  placements_.close(room);
}

bool Fleet::is_applied(const std::string& room, model::Revision revision) const {
  const RoomPlacement* placement = placements_.find(room);
  return placement != nullptr ? confirmation_.is_applied_in(*placement, revision)
                              : adoption_.is_over() && confirmation_.is_applied_everywhere(revision);
}

std::vector<model::Address> Fleet::token_addresses(const std::string& room) const {
  std::vector<model::Address> addresses;
  const RoomPlacement* placement = placements_.find(room);
  if (placement != nullptr && placement->home)
    append_new(addresses, placement->home->addresses(), wire::kMaxTokenAddresses / 2);
  add_entry_addresses(addresses, relays_, context_.options, !adoption_.is_over());
  return addresses;
}

bool Fleet::leads_to_live_relay(const std::vector<model::Address>& addresses) const {
  return !adoption_.is_over() || leads_to_usable_relay(addresses, relays_, context_.options) ||
         !leads_to_usable_relay(entry_addresses_, relays_, context_.options);
}

std::vector<model::Address> Fleet::entry_addresses_for(const RelayProcess& relay) const {
  std::vector<model::Address> addresses;
  if (relay.probes_by_entries()) append_new(addresses, probe_addresses_, wire::kMaxTokenAddresses / 2);
  append_new(addresses, entry_addresses_, wire::kMaxTokenAddresses);
  return addresses;
}

void Fleet::refresh_addresses() {
  const auto update = [&](auto& kept, auto fresh) {
    addresses_changed_ = addresses_changed_ || kept != fresh;
    kept = std::move(fresh);
  };
  std::vector<model::Address> entries;
  add_entry_addresses(entries, relays_, context_.options, !adoption_.is_over());
  update(entry_addresses_, std::move(entries));
  update(probe_addresses_, reachability_.probe_addresses());
  std::vector<std::string> probing;
  for (const auto& [name, relay] : relays_.all()) {
    if (relay.probes_by_entries()) probing.push_back(name);
  }
  update(probing_by_entries_, std::move(probing));
}

}  // namespace wilco::control
