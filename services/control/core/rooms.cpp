#include "services/control/core/rooms.h"

#include <fmt/core.h>

#include "libs/model/text.h"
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
  Room& room = world.state.rooms.at(record.name);
  room.active_at = world.clock.now;
  return &room;
}

template <typename Map>
void erase_all(State& state, const Map& records) {
  while (!records.empty()) state.erase(records.begin()->second);
}

void erase_restrictions(State& state, Sanction sanction, const std::string& room) {
  const auto& all = state.restrictions;
  for (auto at = all.lower_bound({sanction, room});
       at != all.end() && at->first.sanction == sanction && at->first.room == room;) {
    state.erase((at++)->second);
  }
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
  WILCO_TRY(model::validate_id("player", player));
  return Error{ErrorCode::kNotFound, fmt::format("player {} has no session in room {}", model::quoted(player),
                                                 model::quoted(room))};
}

Error limit_reached(std::string_view what, std::size_t limit, std::string_view flag) {
  const std::string remedy = flag.empty() ? "" : fmt::format("; control's {} raises it", flag);
  return {ErrorCode::kResourceExhausted, fmt::format("{} would pass the limit of {}{}", what, limit, remedy)};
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
  const auto found = find_room(world, name);
  WILCO_TRY(found);
  Room& room = **found;
  while (!room.sessions.empty())
    end_session(world, room.sessions.begin()->second, model::CloseReason::kRoomClosed);
  erase_all(world.state, room.formations);
  erase_all(world.state, room.memberships);
  erase_all(world.state, room.expulsions);
  erase_restrictions(world.state, Sanction::kMute, name);
  erase_restrictions(world.state, Sanction::kBan, name);
  world.emit({.kind = Event::Kind::kRoomDeleted, .room = name});
  world.state.erase(room.record);
  return {};
}

}  // namespace wilco::control
