#include "services/control/core/feed_queue.h"

#include "libs/model/feed_size.h"

namespace wilco::control {
namespace {

// A few milliseconds' work for control's one thread.
constexpr std::size_t kFeedBytes = 2 << 20;

}  // namespace

model::Placement placement_for(const RoomPlacement& room, const RelayProcess& relay) {
  if (!room.home || room.home->relay != &relay) return room.announced;
  return {room.room(), room.epoch, room.home->addresses()};
}

void FeedQueue::add(const Room& room, std::uint32_t worker, const RoomDelta& delta, bool snapshot,
                    bool is_large, model::Revision complete_up_to) {
  const auto [entry, is_new] = owed_.try_emplace({room.record.name, worker});
  Owed& owed = entry->second;
  if (is_new) owed.revision = revisions_.insert(complete_up_to);
  if (snapshot) {
    owed.update.start_snapshot();
    set_priority(entry, is_large ? Priority::kLargeRoom : Priority::kSmallRoom);
  } else if (is_new) {
    set_priority(entry, Priority::kChange);
  }
  owed.update.add(delta);
}

void FeedQueue::set_priority(OwedRooms::iterator entry, Priority priority) {
  Turn& turn = entry->second.turn;
  if (turn.second != 0 && turn.first == priority) return;
  turns_.erase(turn);
  turn = {priority, ++turns_given_};
  turns_.emplace(turn, entry);
}

void FeedQueue::remove(OwedRooms::iterator entry) {
  turns_.erase(entry->second.turn);
  revisions_.erase(entry->second.revision);
  owed_.erase(entry);
}

void FeedQueue::fill(const World& world, RelayProcess& relay,
                     const std::shared_ptr<const model::NetTable>& default_nets, model::Feed& feed) {
  for (std::size_t bytes = 0; bytes < kFeedBytes && !turns_.empty();) {
    const OwedRooms::iterator entry = turns_.begin()->second;
    const auto& [name, worker] = entry->first;
    Owed& owed = entry->second;
    const RoomPlacement* placement = world.fleet.placements().find(name);
    const Holder* holder = placement != nullptr ? placement->holder_at({&relay, worker}) : nullptr;
    if (holder == nullptr) {
      // An empty first piece takes the place of those that will now never be finished.
      if (owed.relay_has_pieces) feed.rooms.push_back({.room = name, .worker = worker, .is_piece = true});
      remove(entry);
      continue;
    }
    model::RoomUpdate& update =
        feed.rooms.emplace_back(owed.update.take(world, world.state.rooms.at(name), relay, default_nets));
    update.worker = worker;
    update.epoch = holder->epoch;
    bytes += model::approximate_size(update);
    if (update.is_piece) {
      owed.relay_has_pieces = true;
      // A large change lets small ones pass.
      if (owed.turn.first == Priority::kChange) set_priority(entry, Priority::kSmallRoom);
      continue;
    }
    if (update.snapshot && !placement->is_announced())
      feed.placements.push_back(placement_for(*placement, relay));
    remove(entry);
  }
}

void FeedQueue::list_owed(model::Feed& feed) const {
  for (const auto& [key, owed] : owed_) feed.rooms.push_back({.room = key.first, .worker = key.second});
}

}  // namespace wilco::control
