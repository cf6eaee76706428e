#include "services/control/core/rooms.h"

#include <fmt/core.h>

#include "libs/model/text.h"
#include "libs/room/formations.h"
#include "services/control/core/budget.h"
#include "services/control/core/moderation.h"
#include "services/control/core/nets.h"
#include "services/control/core/sessions.h"

namespace wilco::control {
namespace {

Result<Room*> add_room(World& world, RoomRecord record) {
  WILCO_TRY(model::validate_id("room", record.name));
  if (!record.region.empty()) WILCO_TRY(model::validate_id("region", record.region));
  if (world.state.rooms.size() >= world.options.limits.rooms) {
    return limit_reached("the number of rooms", world.options.limits.rooms, "--max-rooms");
  }
  record.created = world.clock.wall;
  world.state.put(record);
  world.emit({.kind = Event::Kind::kRoomCreated, .room = record.name});
  set_mutes_lapsing(world, record.name, false);
  Room& room = world.state.rooms.at(record.name);
  room.active_at = world.clock.now;
  return &room;
}

template <typename Map>
void erase_all(State& state, const Map& records) {
  while (!records.empty()) state.erase(records.begin()->second);
}

void erase_room(World& world, Room& room) {
  while (!room.sessions.empty())
    end_session(world, room.sessions.begin()->second, model::CloseReason::kRoomClosed);
  erase_all(world.state, room.formations);
  erase_all(world.state, room.memberships);
  erase_all(world.state, room.departures);
  erase_all(world.state, room.expulsions);
  erase_all(world.state, room.write_counts);
  world.emit({.kind = Event::Kind::kRoomDeleted, .room = room.record.name});
  world.state.erase(RoomRecord{.name = room.record.name});
}

}  // namespace

Result<Room*> find_room(World& world, const std::string& name) {
  if (Room* room = find_in(world.state.rooms, name)) return room;
  WILCO_TRY(model::validate_id("room", name));
  return Error{ErrorCode::kNotFound, fmt::format("there is no room {}", model::quoted(name))};
}

Result<SessionRecord*> find_session(World& world, const std::string& room, const std::string& player) {
  const auto found = find_room(world, room);
  WILCO_TRY(found);
  if (SessionRecord* record = find_in((*found)->sessions, player)) return record;
  return room::no_session(room, player);
}

Status create_room(World& world, RoomRecord record) {
  WILCO_TRY(model::validate_text("request_id", record.request_id, model::kMaxNameBytes));
  if (const Room* room = find_in(world.state.rooms, record.name)) {
    if (!record.request_id.empty() && record.request_id == room->record.request_id) return {};
    return Error{ErrorCode::kAlreadyExists,
                 fmt::format("room {} exists already", model::quoted(record.name))};
  }
  if (record.nets) WILCO_TRY(prepare_table(world, *record.nets));
  record.persistent = true;
  WILCO_TRY(add_room(world, std::move(record)));
  return {};
}

Result<Room*> find_or_create_room(World& world, const std::string& name, const std::string& region) {
  if (Room* room = find_in(world.state.rooms, name)) return room;
  return add_room(world, {.name = name, .region = region});
}

Status set_room_voice(World& world, const std::string& name, bool enabled) {
  const auto room = find_room(world, name);
  WILCO_TRY(room);
  RoomRecord record = (*room)->record;
  record.voice_enabled = enabled;
  world.state.put(std::move(record));
  return {};
}

Status delete_room(World& world, const std::string& name) {
  WILCO_TRY(check_moderated_room(world, name));
  if (Room* room = find_in(world.state.rooms, name)) erase_room(world, *room);
  erase_restrictions(world, name);
  return {};
}

void expire_room(World& world, Room& room) {
  set_mutes_lapsing(world, room.record.name, true);
  erase_room(world, room);
}

}  // namespace wilco::control
