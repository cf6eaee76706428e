#include "services/control/core/scheduler.h"

#include <fmt/core.h>

#include <cmath>
#include <ranges>

namespace wilco::control {
namespace {

using namespace std::chrono_literals;

constexpr float kHot = 0.85F;  // A worker this busy for kHotFor sheds a room,
constexpr float kCool = 0.6F;  // to one less busy than this.
constexpr Duration kHotFor = 3s;
constexpr Duration kReturnToRegionsEvery = 1s;

// The pace of moves by choice. A worker admits 2,500 players a second, and is kept a little ahead of that.
constexpr Duration kHandshakeTime = 400us;
constexpr Duration kHandshakesAhead = 100ms;
constexpr std::size_t kSessionsMovedPerTick = 5000;
// A relay that takes longer to load a room gets no more until it has caught up.
constexpr Duration kSlowLoad = 500ms;

constexpr Duration kFirstRetryOfMove = 3s;
constexpr int kMostRetryDoublings = 3;

// Measured load lags, so what has been assigned counts too. Steps of 5% keep noise from deciding.
double weight(const WorkerStatus& worker) {
  return std::floor(worker.load.busy * 20) / 20 + 2e-4 * static_cast<double>(worker.sessions) +
         1e-3 * static_cast<double>(worker.rooms.size());
}

bool has_capacity(const WorkerStatus& worker) { return !worker.load.full && !worker.load.stalled; }
bool takes_rooms(const WorkerRef& worker) {
  return !worker.relay->draining() && has_capacity(worker.status());
}

bool can_serve(const WorkerRef& worker) {
  return !worker.status().load.stalled && worker.status().reachability.is_usable();
}

// A relay acknowledges only what all its workers have, so it would never be known to have loaded a room.
bool has_stalled_worker(const RelayProcess& relay) {
  return std::ranges::any_of(relay.workers, [](const WorkerStatus& worker) { return worker.load.stalled; });
}

bool is_cool(WorkerRef worker) { return worker.status().load.busy < kCool; }

}  // namespace

std::optional<WorkerRef> Scheduler::best_worker(const RoomPlacement& room, bool has_players) {
  std::optional<WorkerRef> best;
  std::tuple<bool, bool, bool, bool, bool, bool, double> best_rank;
  for (auto& [name, relay] : relays_.all()) {
    if (!relay.attached) continue;
    const bool is_impaired = has_stalled_worker(relay);
    for (std::uint32_t index = 0; index < relay.workers.size(); ++index) {
      const WorkerStatus& worker = relay.workers[index];
      const std::tuple rank{!worker.reachability.is_usable(),
                            is_impaired,
                            name == room.failed_target,
                            !relay.is_in(room.region),
                            worker.load.busy >= kHot,
                            has_players && !worker.reachability.is_reached(),
                            weight(worker)};
      if (!takes_rooms({&relay, index}) || (best && rank >= best_rank)) continue;
      best = {&relay, index};
      best_rank = rank;
    }
  }
  return best;
}

// The best worker, unless players cannot reach it: then one that drains is of more use to them.
std::optional<WorkerRef> Scheduler::last_resort(const RoomPlacement& room) {
  const auto best = best_worker(room, connected_in(room) > 0);
  if (!best || can_serve(*best)) return best;
  auto working = relays_.attached_workers();
  std::erase_if(working, [](const WorkerRef& worker) {
    return !worker.status().reachability.is_reached() || !has_capacity(worker.status());
  });
  if (working.empty()) return best;
  return std::ranges::min(working, {}, [](const WorkerRef& worker) { return weight(worker.status()); });
}

std::size_t Scheduler::connected_in(const RoomPlacement& room) const {
  const Room* found = find_in(context_.state.rooms, room.room());
  return found != nullptr ? found->connected : 0;
}

void Scheduler::place(RoomPlacement& room) {
  if (room.awaits_adoption) return;
  // A worker that still has the room has its clients too.
  const auto& former = room.former_homes;
  auto keeper =
      std::ranges::find_if(former, [](const Holder& old) { return can_serve(old) && takes_rooms(old); });
  if (keeper == former.end()) keeper = std::ranges::find_if(former, can_serve);
  if (keeper != former.end()) return placements_.move(room, *keeper);
  if (const auto target = last_resort(room)) return placements_.move(room, *target);
  if (!former.empty()) placements_.move(room, former.front());
}

void Scheduler::place_unplaced() {
  if (relays_.attached_count() == 0) return;
  const std::set<std::string>& unplaced = placements_.unplaced();
  for (auto at = unplaced.begin(); at != unplaced.end();) place(placements_.at(*at++));
}

void Scheduler::rebalance() {
  const Time now = context_.clock.now;
  sessions_moved_ = 0;
  slow_to_load_.clear();
  for (const std::string& name : placements_.loading()) {
    const RoomPlacement& room = placements_.at(name);
    if (now - room.moved_at >= kSlowLoad) slow_to_load_.insert(room.home->relay);
  }
  for (auto& [name, relay] : relays_.all()) relay.awaits_probes = false;

  for (const WorkerRef& source : relays_.attached_workers()) {
    WorkerStatus& worker = source.status();
    worker.hot_since = worker.load.busy >= kHot ? std::min(worker.hot_since, now) : kNever;
    if (!can_serve(source)) {
      evacuate(source);
    } else if (source.relay->draining()) {
      drain(source);
    } else if (worker.rooms.size() > 1 && worker.hot_since <= now - kHotFor) {
      shed(source);
    }
  }
  if (now >= next_return_) return_to_regions();
}

void Scheduler::evacuate(WorkerRef source) {
  const std::set<std::string>& rooms = source.status().rooms;
  while (!rooms.empty()) {
    RoomPlacement& room = placements_.at(*rooms.begin());
    auto target = last_resort(room);
    const auto keeper = std::ranges::find_if(room.former_homes, can_serve);
    if (keeper != room.former_homes.end()) target = *keeper;
    if (!target || (!can_serve(*target) && !source.status().load.stalled)) return;
    placements_.move(room, *target);
  }
}

void Scheduler::drain(WorkerRef source) {
  const std::set<std::string>& rooms = source.status().rooms;
  // Rooms that ask for the same would meet the same refusal.
  std::set<NamePair> refused;
  for (auto at = rooms.begin(); at != rooms.end() && sessions_moved_ < kSessionsMovedPerTick;) {
    RoomPlacement& room = placements_.at(*at++);
    const NamePair wish{room.region, room.failed_target};
    if (context_.clock.now < room.stays_until || refused.contains(wish)) continue;
    if (!move_by_choice(room, [](WorkerRef /*target*/) { return true; })) refused.insert(wish);
  }
}

// Gives up the largest room that is at most half of the worker's sessions: moving more only moves the heat.
void Scheduler::shed(WorkerRef source) {
  WorkerStatus& worker = source.status();
  worker.hot_since = context_.clock.now;
  RoomPlacement* chosen = nullptr;
  for (const std::string& name : worker.rooms) {
    RoomPlacement& room = placements_.at(name);
    const bool fits = room.former_homes.empty() && context_.clock.now >= room.stays_until &&
                      room.sessions > 0 && 2 * room.sessions <= worker.sessions;
    if (fits && (chosen == nullptr || room.sessions > chosen->sessions)) chosen = &room;
  }
  if (chosen != nullptr) move_by_choice(*chosen, is_cool);
}

void Scheduler::return_to_regions() {
  next_return_ = context_.clock.now + kReturnToRegionsEvery;
  const std::set<std::string>& rooms = placements_.out_of_region();
  std::set<std::string> refused;  // Regions.
  for (auto at = rooms.begin(); at != rooms.end() && sessions_moved_ < kSessionsMovedPerTick;) {
    RoomPlacement& room = placements_.at(*at++);
    // Its region is not worth a second move that some player cannot follow.
    if (room.moves_undone > 0 || !room.former_homes.empty() || refused.contains(room.region)) continue;
    const auto is_better = [&](WorkerRef target) {
      return target.relay->is_in(room.region) && is_cool(target);
    };
    if (!move_by_choice(room, is_better)) refused.insert(room.region);
  }
}

// A new leader does not know at once which rooms have players, so all rooms of a worker that has any count.
// Those same players are the ones who probe.
bool Scheduler::move_by_choice(RoomPlacement& room, const std::function<bool(WorkerRef)>& is_better) {
  const Time now = context_.clock.now;
  const bool has_players = room.home->status().may_have_players();
  const auto target = best_worker(room, has_players);
  if (!target || !is_better(*target)) return false;
  WorkerStatus& worker = target->status();
  if (!(has_players ? worker.reachability.takes_players() : worker.reachability.is_usable())) {
    if (has_players && room.home->relay->draining()) room.home->relay->awaits_probes = true;
    return false;
  }
  if (slow_to_load_.contains(target->relay) || worker.handshakes_until > now + kHandshakesAhead) return false;

  const auto handshakes = static_cast<Duration::rep>(connected_in(room));
  worker.handshakes_until = std::max(worker.handshakes_until, now) + handshakes * kHandshakeTime;
  sessions_moved_ += 1 + room.sessions;
  placements_.move(room, *target);
  return true;
}

void Scheduler::undo_move(RelayProcess& relay, const model::HeldRoom& held) {
  RoomPlacement* room = placements_.find(held.room);
  if (room == nullptr || !room->is_announced()) return;
  const WorkerRef source{&relay, held.worker};
  const Holder* holder = room->holder_at(source);
  const WorkerRef target = *room->home;
  if (holder == nullptr || holder->epoch != held.epoch || source == target || !can_serve(source)) return;
  // The way back is never undone, or a room whose players can each reach only one side would never rest.
  if (room->is_going_back) return;

  const Time now = context_.clock.now;
  target.status().reachability.note_failure(room->announced_at, now);
  room->failed_target = target.relay->record.name;
  room->stays_until = now + kFirstRetryOfMove * (1 << std::min(room->moves_undone++, kMostRetryDoublings));
  placements_.move(*room, source);
  room->is_going_back = true;
  ++context_.log.moves_undone;
  context_.log.warnings.push_back(
      fmt::format("room {} stays on relay {}: not all its players got to relay {}", model::quoted(held.room),
                  model::quoted(relay.record.name), model::quoted(room->failed_target)));
}

}  // namespace wilco::control
