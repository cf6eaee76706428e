#pragma once

#include "services/control/core/world.h"

namespace wilco::control {

// These refuse a name that is malformed as well as one that is unknown.
Result<Room*> find_room(World& world, const std::string& name);
Result<SessionRecord*> find_session(World& world, const std::string& room, const std::string& player);

// The room stays until deleted. One that an admission has made already is refused like any other.
Status create_room(World& world, RoomRecord record);
Result<Room*> find_or_create_room(World& world, const std::string& name, const std::string& region);
Status set_room_voice(World& world, const std::string& name, bool enabled);
// With its mutes, kicks and bans, also if the room has expired and only those are left.
Status delete_room(World& world, const std::string& name);
// Its mutes, kicks and bans stay.
void expire_room(World& world, Room& room);

}  // namespace wilco::control
