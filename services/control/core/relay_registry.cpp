#include "services/control/core/relay_registry.h"

#include <fmt/core.h>

#include <ranges>

namespace wilco::control {
namespace {

Status validate_hello(const model::RelayHello& hello) {
  WILCO_TRY(model::validate_id("the relay's name", hello.name));
  if (!hello.region.empty()) WILCO_TRY(model::validate_id("region", hello.region));
  const auto is_useless = [](const std::vector<model::Address>& addresses) {
    return addresses.empty() || std::ranges::any_of(addresses, &model::Address::is_wildcard);
  };
  if (hello.workers.empty() || std::ranges::any_of(hello.workers, is_useless)) {
    return invalid_argument("each worker needs an address that clients can reach, and not a wildcard");
  }
  return {};
}

std::string alias_suffix(std::uint64_t instance) {
  return fmt::format("~{:08x}", static_cast<std::uint32_t>(instance));
}

// Two processes cannot listen at one address, so the earlier has gone. But one that has been refused this
// name ran beside its owner, and has only been given the same settings.
bool is_restart_of(const model::RelayHello& hello, const RelayProcess& earlier) {
  return hello.workers == earlier.record.workers && !hello.name_was_refused;
}

}  // namespace

RelayRegistry::RelayRegistry(FleetContext& context) : context_(context) {
  for (const auto& [name, record] : context.state.relays) {
    relays_[name] = {.record = record,
                     .workers = std::vector<WorkerStatus>(record.workers.size()),
                     .heard_at = context.clock.now};
  }
}

Result<RelayProcess*> RelayRegistry::identify(const model::RelayHello& hello) {
  WILCO_TRY(validate_hello(hello));
  const std::string alias = hello.name + alias_suffix(hello.instance);
  for (auto& [name, relay] : relays_) {
    if (relay.record.instance == hello.instance && (name == hello.name || name.starts_with(alias)))
      return &relay;
  }
  RelayProcess* namesake = find(hello.name);
  if (namesake == nullptr) return &add(hello.name);
  if (namesake->attached) {
    const bool has_been_attached = !hello.rooms.empty() || hello.last_revision != model::Revision{};
    if (has_been_attached) return &add(free_alias(hello.name, hello.instance));
    return Error{ErrorCode::kAlreadyExists, fmt::format("another relay is named {}; give each its own --name",
                                                        model::quoted(hello.name))};
  }
  if (!namesake->record.may_serve || is_restart_of(hello, *namesake)) return namesake;

  auto entry = relays_.extract(hello.name);
  entry.key() = namesake->record.name = free_alias(hello.name, namesake->record.instance);
  relays_.insert(std::move(entry));
  return &add(hello.name);
}

std::string RelayRegistry::free_alias(const std::string& name, std::uint64_t instance) const {
  std::string alias = name + alias_suffix(instance);
  while (relays_.contains(alias)) alias += '~';
  return alias;
}

RelayProcess& RelayRegistry::add(const std::string& name) { return relays_[name] = {.record = {name}}; }

void RelayRegistry::attach(RelayProcess& relay, const model::RelayHello& hello) {
  const bool is_same = relay.record.instance == hello.instance && relay.record.workers == hello.workers;
  const RelayProcess before = std::move(relay);
  relay = {.record = {before.record.name, hello.instance, hello.region, hello.workers,
                      is_same && before.record.drain_ordered, true},
           .takes_memberships = hello.takes_memberships,
           .extended = hello.extended,
           .attached = true,
           .stopping = hello.draining,
           .heard_at = context_.clock.now,
           .needs_snapshot = true,
           .came_with_rooms = !hello.rooms.empty()};
  relay.workers.assign(hello.workers.size(), {.reachability = Reachability(hello.extended)});
  if (is_same && before.extended == hello.extended) {
    for (auto [worker, earlier] : std::views::zip(relay.workers, before.workers))
      worker.reachability = earlier.reachability;
  }
  if (relay.record.name != hello.name) {
    context_.log.warnings.push_back(
        fmt::format("two relays are named {}, so one is listed as {}; give each its own --name",
                    model::quoted(hello.name), model::quoted(relay.record.name)));
  }
  context_.events.push_back(
      {.kind = Event::Kind::kRelayUp, .relay = relay.record.name, .time = context_.clock.wall});
}

void RelayRegistry::take_report(RelayProcess& relay, const model::RelayReport& report) {
  const Time now = relay.heard_at = context_.clock.now;
  relay.stopping = relay.stopping || report.draining;
  if (report.applied <= context_.clock.published()) relay.applied = std::max(relay.applied, report.applied);
  if (relay.sent_entries && relay.applied >= relay.sent_entries->first) {
    relay.known_entries = std::move(relay.sent_entries->second);
    relay.sent_entries.reset();
  }
  if (report.workers.size() != relay.workers.size()) return;
  for (auto [worker, load] : std::views::zip(relay.workers, report.workers)) {
    worker.load = load;
    worker.reported_at = now;
    worker.reachability.observe(load, now);
  }
}

void RelayRegistry::detach(RelayProcess& relay, bool may_be_cut_off) {
  relay.attached = relay.awaits_probes = false;
  relay.may_be_cut_off = may_be_cut_off;
  context_.events.push_back(
      {.kind = Event::Kind::kRelayDown, .relay = relay.record.name, .time = context_.clock.wall});
}

std::vector<std::string> RelayRegistry::silent_relays() const {
  std::vector<std::string> silent;
  for (const auto& [name, relay] : relays_) {
    if (relay.attached && context_.clock.now - relay.heard_at >= context_.options.relay_silence)
      silent.push_back(name);
  }
  return silent;
}

void RelayRegistry::discount_pause(Duration pause) {
  for (auto& [name, relay] : relays_) relay.heard_at = std::min(context_.clock.now, relay.heard_at + pause);
}

void RelayRegistry::forget_departed() {
  std::erase_if(relays_, [&](const auto& entry) {
    const auto& [name, relay] = entry;
    if (relay.record.may_serve) return false;
    const bool is_alias = name.contains(alias_suffix(relay.record.instance));
    return relay.stopping || is_alias || context_.clock.now - relay.heard_at >= kForgetAfter;
  });
}

std::vector<WorkerRef> RelayRegistry::attached_workers() {
  std::vector<WorkerRef> workers;
  for (auto& [name, relay] : relays_) {
    for (std::uint32_t index = 0; relay.attached && index < relay.workers.size(); ++index)
      workers.push_back({&relay, index});
  }
  return workers;
}

std::size_t RelayRegistry::attached_count() const {
  return std::ranges::count_if(relays_ | std::views::values, &RelayProcess::attached);
}

std::size_t RelayRegistry::draining_count() const {
  return std::ranges::count_if(relays_ | std::views::values,
                               [](const RelayProcess& relay) { return relay.attached && relay.draining(); });
}

std::size_t RelayRegistry::unreachable_worker_count() const {
  std::size_t count = 0;
  for (const auto& [name, relay] : relays_) {
    count += std::ranges::count_if(relay.workers, [&](const WorkerStatus& worker) {
      return relay.attached && worker.reachability.state() == Reachability::State::kUnreachable;
    });
  }
  return count;
}

}  // namespace wilco::control
