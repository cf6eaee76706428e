#pragma once

// A program that keeps a copy of a room, as wilco::game does, numbers its writes to it from 1. Control counts
// them for as long as none is missing. After an outage the two counts agree only if control has lost nothing,
// and then there is nothing to restore: whatever differs from the copy is somebody else's doing, and stays.

#include "services/control/core/world.h"

namespace wilco::control {

// Call it once the write has been made. It does nothing for a caller with no id, or if there is no such room.
void count_write(World& world, const std::string& room, std::uint64_t number);

// The caller's. Null if control has none of its writes.
const WriteCountRecord* write_count_of(const World& world, const Room& room);
// For a room that has been restored.
void set_write_count(World& world, Room& room, std::uint64_t count);

// One of that caller's sessions expires, which nobody chose.
void note_expiry(World& world, Room& room, const std::string& caller_id);

}  // namespace wilco::control
