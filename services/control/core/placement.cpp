#include <algorithm>
#include <cmath>

#include "libs/wire/token.h"
#include "services/control/core/fleet.h"

namespace wilco::control {
namespace {

constexpr float kHot = 0.85F;  // A worker this busy for kHotFor sheds a room,
constexpr float kCool = 0.6F;  // to one less busy than this.
constexpr Duration kHotFor = std::chrono::seconds(3);
constexpr std::size_t kSessionsMovedPerTick = 500;  // Spreads a drain's handshakes.

// Measured load lags, so what has been assigned counts too. Steps of 5% keep noise from deciding.
double weight(const Worker& worker) {
  return std::floor(worker.load.busy * 20) / 20 + 2e-4 * static_cast<double>(worker.sessions) +
         1e-3 * static_cast<double>(worker.rooms.size());
}

bool takes_rooms(const Relay& relay, const Worker& worker) {
  return relay.attached && !relay.draining() && !worker.load.full && !worker.load.stalled;
}

void add_new(std::vector<model::Address>& list, const std::vector<model::Address>& more, std::size_t most) {
  for (const model::Address& address : more) {
    if (list.size() < most && std::ranges::find(list, address) == list.end()) list.push_back(address);
  }
}

}  // namespace

std::optional<Fleet::Slot> Fleet::best_slot(const std::string& region) {
  std::optional<Slot> best;
  std::tuple<bool, bool, double> best_rank;
  for (auto& [name, relay] : relays) {
    for (std::uint32_t index = 0; index < relay.workers.size(); ++index) {
      const Worker& worker = relay.workers[index];
      const std::tuple rank{!region.empty() && relay.record.region != region, worker.load.busy >= kHot,
                            weight(worker)};
      if (!takes_rooms(relay, worker) || (best && rank >= best_rank)) continue;
      best = {&relay, index};
      best_rank = rank;
    }
  }
  return best;
}

void Fleet::set_home(Site& site, std::optional<Holder> home) {
  if (site.home) {
    site.home->place().rooms.erase(site.room());
    site.home->place().sessions -= site.sessions;
  }
  site.home = home;
  announce_after_.erase(site.room());
  site.ghosts_until = kNever;
  if (!home) {
    homeless_.insert(site.room());
    return;
  }
  home->place().rooms.insert(site.room());
  home->place().sessions += site.sessions;
  site.epoch = home->epoch;
  rooms_needing_snapshot.insert(site.room());
  homeless_.erase(site.room());
}

void Fleet::add_leaver(Site& site, const Holder& leaver) {
  site.leavers.push_back(leaver);
  handing_over_.insert(site.room());
}

std::map<const Relay*, std::size_t> Fleet::rooms_held() {
  std::map<const Relay*, std::size_t> held;
  for (const auto& [name, relay] : relays) {
    for (const Worker& worker : relay.workers) held[&relay] += worker.rooms.size();
  }
  std::erase_if(handing_over_, [&](const std::string& room) {
    const std::vector<Holder>& leavers = sites.at(room).leavers;
    for (const Holder& leaver : leavers) ++held[leaver.relay];
    return leavers.empty();
  });
  return held;
}

void Fleet::move(Site& site, Slot slot) {
  if (site.home) add_leaver(site, *site.home);
  std::erase_if(site.leavers, [&](const Holder& holder) {
    return holder.relay == slot.relay && holder.worker == slot.worker;
  });
  set_home(site, Holder{slot.relay, slot.worker, model::stamp<model::Epoch>(clock_.term, ++clock_.epochs)});
  events_.push_back({.kind = Event::Kind::kRoomPlaced,
                     .room = site.room(),
                     .relay = slot.relay->record.name,
                     .time = clock_.wall});
  // Clients who have a working relay are not sent to the new one until it is ready for them.
  const bool served =
      std::ranges::any_of(site.leavers, [](const Holder& h) { return !h.place().load.stalled; });
  if (served) {
    announce_after_[site.room()] = clock_.upcoming();
  } else {
    announce(site);
  }
}

void Fleet::announce(Site& site) {
  site.announced.epoch = site.epoch;
  site.announced.addresses = site.home->relay->record.workers[site.home->worker];
  site.ghosts_until = clock_.now + options_.cut_off_serving;
  placements_changed.insert(site.room());
}

void Fleet::announce_ready() {
  std::erase_if(announce_after_, [&](const auto& waiting) {
    Site& site = sites.at(waiting.first);
    if (site.home->relay->applied < waiting.second) return false;
    announce(site);
    return true;
  });
}

void Fleet::place(Site& site) {
  if (site.inherited && !settled_) return;
  // A worker that still has the room has its clients too.
  auto keeper =
      std::ranges::find_if(site.leavers, [](const Holder& h) { return takes_rooms(*h.relay, h.place()); });
  if (keeper == site.leavers.end()) {
    if (const auto slot = best_slot(site.region)) return move(site, *slot);
    keeper = site.leavers.begin();
  }
  if (keeper != site.leavers.end()) move(site, {keeper->relay, keeper->worker});
}

void Fleet::place_homeless() {
  if (attached_count() == 0) return;
  for (auto at = homeless_.begin(); at != homeless_.end();) place(sites.at(*at++));
}

void Fleet::take_loads(Relay& relay, const std::vector<model::WorkerLoad>& loads) {
  if (loads.size() != relay.workers.size()) return;
  for (std::size_t i = 0; i < loads.size(); ++i) {
    Worker& worker = relay.workers[i];
    worker.load = loads[i];
    worker.hot_since = worker.load.busy >= kHot ? std::min(worker.hot_since, clock_.now) : kNever;
  }
}

void Fleet::evacuate() {
  const bool has_refuge = best_slot("").has_value();
  std::size_t moved = 0;
  for (auto& [name, relay] : relays) {
    for (Worker& worker : relay.workers) {
      if (worker.rooms.size() > 1 && worker.hot_since <= clock_.now - kHotFor) shed(worker);
      while (has_refuge && !worker.rooms.empty() &&
             (worker.load.stalled || (relay.draining() && moved < kSessionsMovedPerTick))) {
        Site& site = sites.at(*worker.rooms.begin());
        move(site, *best_slot(site.region));
        moved += 1 + site.sessions;
      }
    }
  }
}

// Gives up the largest room that is at most half of the worker's sessions: moving more only moves the heat.
void Fleet::shed(Worker& worker) {
  worker.hot_since = clock_.now;
  Site* chosen = nullptr;
  for (const std::string& room : worker.rooms) {
    Site& site = sites.at(room);
    const bool fits = site.leavers.empty() && site.sessions > 0 && 2 * site.sessions <= worker.sessions;
    if (fits && (chosen == nullptr || site.sessions > chosen->sessions)) chosen = &site;
  }
  if (chosen == nullptr) return;
  const auto slot = best_slot(chosen->region);
  if (slot && slot->relay->workers[slot->worker].load.busy < kCool) move(*chosen, *slot);
}

std::vector<model::Address> Fleet::token_addresses(const std::string& room) const {
  std::vector<model::Address> addresses;
  const Site& site = sites.at(room);
  const std::size_t own_share = wire::kMaxTokenAddresses / 2;
  if (site.home) add_new(addresses, site.home->relay->record.workers[site.home->worker], own_share);
  add_relays(addresses);
  return addresses;
}

bool Fleet::leads_to_live_relay(const std::vector<model::Address>& addresses) const {
  const auto is_listed = [&](const std::vector<model::Address>& live) {
    return std::ranges::find_first_of(live, addresses) != live.end();
  };
  if (!settled_ || attached_count() == 0 || is_listed(options_.entry_addresses)) return true;
  return std::ranges::any_of(relays, [&](const auto& entry) {
    return entry.second.attached && std::ranges::any_of(entry.second.record.workers, is_listed);
  });
}

std::vector<model::Address> Fleet::entry_addresses() const {
  std::vector<model::Address> addresses;
  add_relays(addresses);
  return addresses;
}

// Relays that are leaving or down come last, and only if there is nothing else.
void Fleet::add_relays(std::vector<model::Address>& addresses) const {
  const std::size_t most = wire::kMaxTokenAddresses;
  const std::size_t before_entries = most - std::min(options_.entry_addresses.size(), most / 2);
  for (const auto& [name, relay] : relays) {
    if (relay.attached && !relay.draining()) add_new(addresses, relay.record.workers.front(), before_entries);
  }
  add_new(addresses, options_.entry_addresses, most);
  if (settled_ && !addresses.empty()) return;
  for (const auto& [name, relay] : relays) add_new(addresses, relay.record.workers.front(), most);
}

}  // namespace wilco::control
