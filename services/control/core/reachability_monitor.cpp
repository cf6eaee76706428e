#include "services/control/core/reachability_monitor.h"

#include <fmt/core.h>

#include <functional>
#include <utility>

namespace wilco::control {
namespace {

using namespace std::chrono_literals;

// A client that is searching says hello at least twice a second, and tries TCP after 1 s. One that is joining
// keeps on for 30 s, so the room can still be moved for it.
constexpr Duration kLongestRedirectGap = 1500ms;
constexpr Duration kRedirectsToFail = 2500ms;

// A probing client asks two addresses about every 0.7 s.
constexpr Duration kProbePatience = 5s;
constexpr Duration kProbePatiencePerWorker = 500ms;
constexpr Duration kClientIsLiveFor = 2s;
constexpr Duration kLongestCountedTick = 200ms;

bool is_probed(const WorkerRef& worker) {
  return !worker.relay->draining() && worker.status().reachability.wants_probes();
}

}  // namespace

void ReachabilityMonitor::note_redirect(const std::string& room) {
  const RoomPlacement* placement = placements_.find(room);
  if (placement == nullptr || !placement->is_announced() || !placement->is_loaded_at_home()) return;
  // In a hand-over the former home can tell better whether players get there.
  const auto has_players = [](const Holder& old) { return old.status().load.connections > 0; };
  if (std::ranges::any_of(placement->former_homes, has_players)) return;

  const Time now = context_.clock.now;
  RedirectRun& run = redirects_[room];
  if (run.epoch != placement->epoch) run = {placement->epoch, now};
  run.last = now;
  WorkerStatus& home = placement->home->status();
  if (home.reported_at < run.first + kRedirectsToFail) return;
  if (!home.load.stalled) home.reachability.note_failure(run.first, now);
  run.first = now;
}

void ReachabilityMonitor::tick() {
  std::erase_if(redirects_, [&](const auto& entry) {
    return context_.clock.now - entry.second.last > kLongestRedirectGap;
  });
  count_probing_time();
  log_verdicts();
}

// Silence counts against a worker only while some client could be probing it, and it could answer.
void ReachabilityMonitor::count_probing_time() {
  const Time now = context_.clock.now;
  const Duration spent = std::min(now - std::exchange(ticked_at_, now), kLongestCountedTick);
  std::vector<WorkerRef> workers = relays_.attached_workers();
  const bool has_probers = std::ranges::any_of(workers, [&](const WorkerRef& worker) {
    return (worker.relay->extended || worker.relay->probes_by_entries()) &&
           worker.status().load.connections > 0 &&
           worker.status().reachability.has_had_uplinks_since(now - kClientIsLiveFor);
  });
  if (!has_probers) return;
  std::erase_if(workers, std::not_fn(is_probed));
  const Duration patience = kProbePatience + std::ssize(workers) * kProbePatiencePerWorker;
  for (const WorkerRef& worker : workers) {
    if (worker.relay->applied != model::Revision{} && !worker.status().load.stalled)
      worker.status().reachability.note_probing(spent, patience);
  }
}

void ReachabilityMonitor::log_verdicts() {
  for (const WorkerRef& worker : relays_.attached_workers()) {
    WorkerStatus& status = worker.status();
    const bool is_unreachable = status.reachability.state() == Reachability::State::kUnreachable;
    if (std::exchange(status.is_logged_unreachable, is_unreachable) || !is_unreachable) continue;
    context_.log.warnings.push_back(
        fmt::format("players do not reach relay {} at {}, so it gets no rooms; check its --advertise, "
                    "firewall and balancer",
                    model::quoted(worker.relay->record.name), model::to_string(worker.addresses().front())));
  }
}

std::vector<model::Address> ReachabilityMonitor::probe_addresses() {
  std::vector<model::Address> addresses;
  for (const WorkerRef& worker : relays_.attached_workers()) {
    if (is_probed(worker)) addresses.append_range(worker.addresses());
  }
  return addresses;
}

}  // namespace wilco::control
