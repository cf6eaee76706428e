#include "services/control/core/write_counts.h"

#include <algorithm>

namespace wilco::control {
namespace {

// Each start of a program is a new caller. One that is forgotten restores its share in full.
constexpr std::size_t kMostCallersInRoom = 8;

void store_count(World& world, Room& room, std::uint64_t count, bool sessions_expired) {
  const std::string& caller_id = world.caller.caller_id;
  const auto& counts = room.write_counts;
  if (counts.size() >= kMostCallersInRoom && !counts.contains(caller_id)) {
    world.state.erase(
        std::ranges::min_element(counts, {}, [](const auto& entry) { return entry.second.time; })->second);
  }
  world.state.put(WriteCountRecord{room.record.name, caller_id, count, sessions_expired, world.clock.wall});
}

}  // namespace

void count_write(World& world, const std::string& room, std::uint64_t number) {
  Room* found = find_in(world.state.rooms, room);
  if (found == nullptr || world.caller.caller_id.empty()) return;
  const WriteCountRecord* known = write_count_of(world, *found);
  if (number == (known != nullptr ? known->count : 0) + 1)
    store_count(world, *found, number, known != nullptr && known->sessions_expired);
}

const WriteCountRecord* write_count_of(const World& world, const Room& room) {
  return find_in(room.write_counts, world.caller.caller_id);
}

void set_write_count(World& world, Room& room, std::uint64_t count) {
  const WriteCountRecord* known = write_count_of(world, room);
  if (known == nullptr || known->count != count || known->sessions_expired)
    store_count(world, room, count, false);
}

void note_expiry(World& world, Room& room, const std::string& caller_id) {
  const WriteCountRecord* known = find_in(room.write_counts, caller_id);
  if (known == nullptr || known->sessions_expired) return;
  WriteCountRecord record = *known;
  record.sessions_expired = true;
  world.state.put(std::move(record));
}

}  // namespace wilco::control
