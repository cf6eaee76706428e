#include "services/control/core/fleet.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "libs/model/text.h"

namespace wilco::control {
namespace {

constexpr Duration kForgetRelayAfter = std::chrono::hours(1);

Status validate_hello(const model::RelayHello& hello) {
  WILCO_TRY(model::validate_id("the relay's name", hello.name));
  if (!hello.region.empty()) WILCO_TRY(model::validate_id("region", hello.region));
  const auto unreachable = [](const std::vector<model::Address>& addresses) {
    return addresses.empty() || std::ranges::any_of(addresses, &model::Address::is_wildcard);
  };
  if (hello.workers.empty() || std::ranges::any_of(hello.workers, unreachable)) {
    return invalid_argument("each worker needs an address that clients can reach, and not a wildcard");
  }
  return {};
}

}  // namespace

Fleet::Fleet(const Options& options, Clock& clock, const State& state, std::vector<Event>& events)
    : options_(options), clock_(clock), events_(events), settle_at_(clock.now + options.adoption_wait) {
  for (const auto& [name, record] : state.relays) {
    relays[name] = {
        .record = record, .workers = std::vector<Worker>(record.workers.size()), .heard_at = clock.now};
    if (record.may_serve) awaited_.insert(name);
  }
  for (const auto& [name, room] : state.rooms) {
    sites[name] = {.region = room.record.region,
                   .sessions = room.sessions.size(),
                   .announced = {name},
                   .inherited = true};
    homeless_.insert(name);
  }
  if (awaited_.empty() || sites.empty()) settle();
}

Status Fleet::attach(const model::RelayHello& hello) {
  WILCO_TRY(validate_hello(hello));
  Relay& relay = relays[hello.name];
  const bool same_process = relay.record.instance == hello.instance;
  if (relay.attached && !same_process) {
    return Error{ErrorCode::kAlreadyExists, fmt::format("another relay is named {}; give each its own --name",
                                                        model::quoted(hello.name))};
  }
  lose(hello.name);
  // A new process at other addresses proves nothing about the old one.
  if (same_process || relay.record.workers == hello.workers) {
    for (const std::string& room : std::set(haunted_)) lay_ghosts(sites.at(room), &relay);
    if (awaited_.erase(hello.name) > 0 && !same_process) epochs_forgotten_ = true;
  }
  const bool drain_ordered = same_process && relay.record.drain_ordered;
  relay = {.record = {hello.name, hello.instance, hello.region, hello.workers, drain_ordered, true},
           .workers = std::vector<Worker>(hello.workers.size()),
           .takes_memberships = hello.takes_memberships,
           .attached = true,
           .stopping = hello.draining,
           .needs_snapshot = true,
           .heard_at = clock_.now,
           .haunted_rooms = relay.haunted_rooms};
  note(Event::Kind::kRelayUp, relay);
  for (const model::HeldRoom& held : hello.rooms) adopt(relay, held);
  if (!settled_ && awaited_.empty()) settle();
  place_homeless();
  return {};
}

void Fleet::adopt(Relay& relay, const model::HeldRoom& held) {
  const auto epoch = static_cast<std::uint64_t>(held.epoch);
  const std::uint64_t term = epoch >> model::kTermShift;
  highest_term_seen = std::max(highest_term_seen, term);
  if (term == clock_.term) clock_.epochs = std::max(clock_.epochs, epoch - (term << model::kTermShift));
  Site* site = find_in(sites, held.room);
  if (site == nullptr || held.worker >= relay.workers.size()) return;

  const Holder holder{&relay, held.worker, held.epoch};
  if (held.epoch < site->epoch) return add_leaver(*site, holder);
  if (site->home) add_leaver(*site, *site->home);
  set_home(*site, holder);
  announce(*site);
}

void Fleet::report(const std::string& name, const model::RelayReport& report) {
  Relay* relay = find_in(relays, name);
  if (relay == nullptr || !relay->attached) return;
  relay->heard_at = clock_.now;
  if (report.applied <= clock_.published()) relay->applied = std::max(relay->applied, report.applied);
  if (report.draining && !std::exchange(relay->stopping, true)) entries_changed = true;
  take_loads(*relay, report.workers);
  for (const model::HeldRoom& released : report.released) {
    Site* site = find_in(sites, released.room);
    if (site == nullptr) continue;
    const auto is_released = [&](const Holder& holder) {
      return holder.relay == relay && holder.worker == released.worker && holder.epoch == released.epoch;
    };
    std::erase_if(site->leavers, is_released);
    // It was adopted from a worker that an earlier leader had already told to hand it over.
    if (site->home && is_released(*site->home)) move(*site, {relay, released.worker});
  }
  announce_ready();
}

void Fleet::lose(const std::string& name) {
  Relay* relay = find_in(relays, name);
  if (relay == nullptr || !relay->attached) return;
  relay->attached = false;
  if (!relay->has(clock_.upcoming())) unsure_until_ = clock_.now + options_.cut_off_serving;
  for (auto& [room, site] : sites) {
    const bool was_home = site.home && site.home->relay == relay;
    if (was_home) set_home(site, std::nullopt);
    const auto left =
        std::erase_if(site.leavers, [&](const Holder& holder) { return holder.relay == relay; });
    if (was_home || left > 0) haunt(site, *relay);
  }
  note(Event::Kind::kRelayDown, *relay);
  place_homeless();
}

void Fleet::haunt(Site& site, Relay& relay) {
  if (std::ranges::find(site.ghosts, &relay) == site.ghosts.end()) {
    site.ghosts.push_back(&relay);
    ++relay.haunted_rooms;
  }
  const bool clients_can_leave = site.home && site.announced.epoch == site.epoch;
  site.ghosts_until = clients_can_leave ? clock_.now + options_.cut_off_serving : kNever;
  haunted_.insert(site.room());
}

void Fleet::lay_ghosts(Site& site, const Relay* only) {
  std::erase_if(site.ghosts, [&](Relay* ghost) {
    if (only != nullptr && ghost != only) return false;
    --ghost->haunted_rooms;
    return true;
  });
  if (site.ghosts.empty()) haunted_.erase(site.room());
}

// A relay that has not come may hold any room, at an epoch above the adopted one; a new epoch outranks it.
void Fleet::settle() {
  settled_ = true;
  for (auto& [room, site] : sites) {
    if (!site.inherited || (awaited_.empty() && !epochs_forgotten_)) continue;
    if (site.home) move(site, {site.home->relay, site.home->worker});
    for (const std::string& name : awaited_) haunt(site, relays.at(name));
  }
  awaited_.clear();
}

std::vector<std::string> Fleet::tick() {
  std::vector<std::string> silent;
  for (const auto& [name, relay] : relays) {
    if (relay.attached && clock_.now - relay.heard_at >= options_.relay_silence) silent.push_back(name);
  }
  for (const std::string& name : silent) lose(name);
  if (!settled_ && clock_.now >= settle_at_) settle();
  for (auto at = haunted_.begin(); at != haunted_.end();) {
    Site& site = sites.at(*at++);
    if (clock_.now >= site.ghosts_until) lay_ghosts(site, nullptr);
  }
  place_homeless();
  if (!settled_) return silent;

  evacuate();
  for (auto& [name, relay] : relays) relay.record.may_serve = relay.attached || relay.haunted_rooms > 0;
  std::erase_if(relays, [&](const auto& entry) {
    const Relay& relay = entry.second;
    return !relay.record.may_serve && (relay.stopping || clock_.now - relay.heard_at >= kForgetRelayAfter);
  });
  return silent;
}

void Fleet::discount_pause(Duration pause) {
  settle_at_ += pause;
  for (auto& [name, relay] : relays) relay.heard_at = std::min(clock_.now, relay.heard_at + pause);
}

Status Fleet::order_drain(const std::string& name, bool drain) {
  Relay* relay = find_in(relays, name);
  if (relay == nullptr)
    return Error{ErrorCode::kNotFound, fmt::format("no relay is named {}", model::quoted(name))};
  relay->record.drain_ordered = drain;
  entries_changed = true;
  return {};
}

void Fleet::open(const std::string& room, const std::string& region) {
  const auto [at, created] = sites.try_emplace(room, Site{.region = region, .announced = {room}});
  if (!created) return;
  homeless_.insert(room);
  placements_changed.insert(room);
  place(at->second);
}

void Fleet::resize(Site& site, std::size_t sessions) {
  if (site.home) site.home->place().sessions += sessions - site.sessions;
  site.sessions = sessions;
}

void Fleet::close(const std::string& room) {
  Site* site = find_in(sites, room);
  if (site == nullptr) return;
  if (!site->ghosts.empty()) unsure_until_ = clock_.now + options_.cut_off_serving;
  lay_ghosts(*site, nullptr);
  set_home(*site, std::nullopt);
  homeless_.erase(room);
  handing_over_.erase(room);
  rooms_needing_snapshot.erase(room);
  placements_changed.erase(room);
  sites.erase(room);
}

std::size_t Fleet::attached_count() const {
  return std::ranges::count_if(relays, [](const auto& entry) { return entry.second.attached; });
}

std::size_t Fleet::draining_count() const {
  return std::ranges::count_if(
      relays, [](const auto& entry) { return entry.second.attached && entry.second.draining(); });
}

bool Fleet::all_attached_have(model::Revision revision) const {
  return revision <= clock_.published() && std::ranges::all_of(relays, [&](const auto& entry) {
           return !entry.second.attached || entry.second.has(revision);
         });
}

bool Fleet::is_applied(const std::string& room, model::Revision revision) const {
  const Site* site = find_in(sites, room);
  if (site == nullptr)
    return settled_ && haunted_.empty() && clock_.now >= unsure_until_ && all_attached_have(revision);
  if (revision > clock_.published() || !site->ghosts.empty() || (site->inherited && !settled_)) return false;
  const auto has_it = [&](const Holder& holder) {
    return !holder.needs_snapshot && holder.relay->has(revision);
  };
  return (!site->home || has_it(*site->home)) && std::ranges::all_of(site->leavers, has_it);
}

void Fleet::note(Event::Kind kind, const Relay& relay) {
  events_.push_back({.kind = kind, .relay = relay.record.name, .time = clock_.wall});
  entries_changed = true;
}

}  // namespace wilco::control
