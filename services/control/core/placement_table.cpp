#include "services/control/core/placement_table.h"

namespace wilco::control {
namespace {

bool has_serving_former_home(const RoomPlacement& room) {
  return std::ranges::any_of(room.former_homes, [](const Holder& old) { return !old.status().load.stalled; });
}

}  // namespace

const Holder* RoomPlacement::holder_at(const WorkerRef& worker) const {
  if (home && worker == *home) return &*home;
  const auto found = std::ranges::find_if(former_homes, [&](const Holder& old) { return worker == old; });
  return found != former_homes.end() ? &*found : nullptr;
}

PlacementTable::PlacementTable(FleetContext& context) : context_(context) {
  for (const auto& [name, room] : context.state.rooms) {
    rooms_[name] = {.region = room.record.region,
                    .sessions = room.sessions.size(),
                    .awaits_adoption = true,
                    .announced = {name}};
    unplaced_.insert(name);
  }
}

RoomPlacement* PlacementTable::open(const std::string& room, const std::string& region) {
  if (rooms_.contains(room)) return nullptr;
  unplaced_.insert(room);
  placements_changed.insert(room);
  return &(rooms_[room] = {.region = region, .announced = {room}});
}

void PlacementTable::resize(RoomPlacement& room, std::size_t sessions) {
  if (room.home) room.home->status().sessions += sessions - room.sessions;
  room.sessions = sessions;
}

void PlacementTable::close(const std::string& room) {
  RoomPlacement* found = find(room);
  if (found == nullptr) return;
  set_home(*found, std::nullopt);
  for (auto* index : {&unplaced_, &handing_over_, &rooms_needing_snapshot, &placements_changed})
    index->erase(room);
  rooms_.erase(room);
}

void PlacementTable::set_home(RoomPlacement& room, std::optional<Holder> home) {
  const std::string& name = room.room();
  if (room.home) {
    room.home->status().rooms.erase(name);
    room.home->status().sessions -= room.sessions;
  }
  room.home = home;
  room.is_going_back = false;
  loading_.erase(name);
  out_of_region_.erase(name);
  if (!home) {
    unplaced_.insert(name);
    return;
  }
  home->status().rooms.insert(name);
  home->status().sessions += room.sessions;
  room.epoch = home->epoch;
  room.moved_at = context_.clock.now;
  room.sent_in = context_.clock.upcoming();
  rooms_needing_snapshot.insert(name);
  unplaced_.erase(name);
  if (!home->relay->is_in(room.region)) out_of_region_.insert(name);
}

void PlacementTable::add_former_home(RoomPlacement& room, const Holder& holder) {
  room.former_homes.push_back(holder);
  handing_over_.insert(room.room());
  if (holder.needs_snapshot) rooms_needing_snapshot.insert(room.room());
}

std::size_t PlacementTable::remove_former_homes(RoomPlacement& room, const auto& predicate) {
  const std::size_t removed = std::erase_if(room.former_homes, predicate);
  if (removed > 0 && room.former_homes.empty()) handing_over_.erase(room.room());
  return removed;
}

void PlacementTable::move(RoomPlacement& room, WorkerRef target) {
  if (room.home) add_former_home(room, *room.home);
  remove_former_homes(room, [&](const Holder& old) { return target == old; });
  set_home(room, Holder{target, context_.clock.new_epoch()});
  context_.events.push_back({.kind = Event::Kind::kRoomPlaced,
                             .room = room.room(),
                             .relay = target.relay->record.name,
                             .time = context_.clock.wall});
  if (has_serving_former_home(room)) {
    loading_.insert(room.room());
  } else {
    announce(room);
  }
}

void PlacementTable::announce(RoomPlacement& room) {
  room.announced.epoch = room.epoch;
  room.announced.addresses = room.home->addresses();
  room.announced_at = context_.clock.now;
  placements_changed.insert(room.room());
}

void PlacementTable::announce_loaded() {
  std::erase_if(loading_, [&](const std::string& name) {
    RoomPlacement& room = at(name);
    if (!room.is_loaded_at_home() && has_serving_former_home(room)) return false;
    announce(room);
    return true;
  });
}

void PlacementTable::release(RelayProcess& relay, const model::HeldRoom& held) {
  RoomPlacement* room = find(held.room);
  if (room == nullptr) return;
  const WorkerRef worker{&relay, held.worker};
  const auto is_released = [&](const Holder& holder) {
    return worker == holder && holder.epoch == held.epoch;
  };
  remove_former_homes(*room, is_released);
  // It was adopted from a worker that an earlier leader had already told to hand it over.
  if (room->home && is_released(*room->home)) move(*room, worker);
}

void PlacementTable::adopt(RelayProcess& relay, const model::HeldRoom& held) {
  RoomPlacement* room = find(held.room);
  const Holder holder{{&relay, held.worker}, held.epoch};
  if (room == nullptr || held.worker >= relay.workers.size() || room->holder_at(holder) != nullptr) return;
  if (held.epoch < room->epoch) return add_former_home(*room, holder);
  if (room->home) add_former_home(*room, *room->home);
  set_home(*room, holder);
  announce(*room);
}

std::vector<std::string> PlacementTable::remove_holders(const RelayProcess& relay) {
  std::vector<std::string> held;
  const auto is_there = [&](const Holder& holder) { return holder.relay == &relay; };
  for (auto& [name, room] : rooms_) {
    const bool was_home = room.home && is_there(*room.home);
    if (was_home) set_home(room, std::nullopt);
    if (remove_former_homes(room, is_there) > 0 || was_home) held.push_back(name);
  }
  announce_loaded();
  return held;
}

std::map<const RelayProcess*, std::size_t> PlacementTable::hand_over_counts() const {
  std::map<const RelayProcess*, std::size_t> counts;
  for (const std::string& name : handing_over_) {
    for (const Holder& old : rooms_.at(name).former_homes) ++counts[old.relay];
  }
  return counts;
}

}  // namespace wilco::control
