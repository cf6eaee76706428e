#include "services/control/core/sessions.h"

#include <fmt/core.h>

#include "libs/model/text.h"
#include "services/control/core/budget.h"
#include "services/control/core/keys.h"
#include "services/control/core/moderation.h"
#include "services/control/core/rooms.h"
#include "services/control/core/stored_room.h"
#include "services/control/core/tokens.h"

namespace wilco::control {
namespace {

Status validate_ids(std::string_view what, const std::vector<std::string>& ids, std::size_t most) {
  if (ids.size() > most) return limit_reached(what, most);
  const std::string each = fmt::format("an id in {}", what);
  for (const std::string& id : ids) WILCO_TRY(model::validate_id(each, id));
  return {};
}

Status validate_change(const World& world, const room::SessionChange& change) {
  const model::Session& session = change.session;
  const SessionMask& mask = change.mask;
  const std::size_t most_nets = world.options.limits.nets_per_room;
  WILCO_TRY(model::validate_id("player", session.player));
  if (mask[kCallsign]) WILCO_TRY(model::validate_text("callsign", session.callsign, model::kMaxNameBytes));
  if (mask[kTeam] && !session.team.empty()) WILCO_TRY(model::validate_id("team", session.team));
  if (mask[kFormation] && !session.formation.empty())
    WILCO_TRY(model::validate_id("formation", session.formation));
  if (mask[kPosition] && session.coordinates && !session.coordinates->is_finite())
    return invalid_argument("position must be finite");
  if (mask[kTransmitNets] && session.transmit_nets)
    WILCO_TRY(validate_ids("transmit_nets", *session.transmit_nets, most_nets));
  if (mask[kBlockedPlayers])
    WILCO_TRY(validate_ids("blocked_players", session.blocked_players, model::kMaxBlockedPlayers));
  // A new table may add each net once more.
  if (change.private_nets.size() > 2 * most_nets) return limit_reached("private_nets", most_nets);
  return {};
}

// An older position never replaces a newer.
void take_position(SessionRecord& record, room::SessionChange& change, std::optional<WallTime> time) {
  if (!change.mask[kPosition]) return;
  if (change.session.coordinates && record.session.has_position && time && *time < record.presence.sampled) {
    change.mask.reset(kPosition);
    return;
  }
  record.presence.streamed.reset();
  record.presence.sampled = time.value_or(WallTime{});
}

void note_overrides(SessionRecord& record, const SessionMask& mask, const std::string& key) {
  std::erase_if(record.overrides, [&](const Override& set) { return mask[set.field]; });
  if (key == record.owner) return;
  for (std::uint8_t field = 0; field < kPrivateNets; ++field) {
    if (mask[field]) record.overrides.push_back({SessionField{field}, key});
  }
}

Status store_session(World& world, SessionRecord record, room::SessionChange change,
                     std::optional<WallTime> position_time) {
  Room& room = world.state.rooms.at(record.room);
  const RoomCounts counts(world, room);
  take_position(record, change, position_time);
  record.presence.active_at = world.clock.now;
  StoredRoom stored(world, room);
  stored.prepare(std::move(record));
  WILCO_TRY(room::put_session(stored, std::move(change)));
  return counts.check();
}

void note_ending(World& world, const SessionRecord& record, const model::EndedSession& ended) {
  world.state.unpublished.rooms[record.room].ended.push_back(ended);
  world.emit({.kind = Event::Kind::kLeft,
              .room = record.room,
              .player = record.session.player,
              .reason = std::string(model::to_string(ended.reason))});
}

Status check_capacity(const World& world, const Room& room) {
  const model::Limits& limits = world.options.limits;
  if (room.sessions.size() >= limits.sessions_per_room) {
    return limit_reached("the room's sessions", limits.sessions_per_room, "--max-sessions-per-room");
  }
  if (world.state.sessions.size() >= limits.sessions) {
    return limit_reached("the number of sessions", limits.sessions, "--max-sessions");
  }
  return {};
}

}  // namespace

room::SessionChange change_from(const SessionSpec& spec, SessionMask mask) {
  room::SessionChange change{spec.session, mask, spec.private_nets};
  change.session.has_position = spec.session.coordinates.has_value();
  change.session.muted_for = {};
  return change;
}

Status start_session(World& world, Room& room, room::SessionChange change,
                     std::optional<WallTime> position_time, const std::string& request_id) {
  const std::string player = change.session.player;
  const SessionRecord* old = find_in(room.sessions, player);
  if (old == nullptr) WILCO_TRY(check_capacity(world, room));
  WILCO_TRY(validate_change(world, change));
  auto relays = token_relays_for(world, room);
  WILCO_TRY(relays);
  SessionRecord record{.room = room.record.name,
                       .session = {.id = world.random.next<model::SessionId>(), .player = player},
                       .secret_id = active_secret(world),
                       .issued = world.clock.upcoming(),
                       .token_relays = *std::move(relays),
                       .request_id = request_id,
                       .admitted = world.clock.wall,
                       .owner = world.caller.writer,
                       .caller_id = world.caller.caller_id};
  if (old != nullptr) note_ending(world, *old, {old->session.id, model::CloseReason::kReplaced});
  forget_kick(world, room.record.name, player);
  WILCO_TRY(store_session(world, std::move(record), std::move(change), position_time));
  world.emit({.kind = Event::Kind::kJoined, .room = room.record.name, .player = player});
  return {};
}

Status change_session(World& world, SessionRecord record, room::SessionChange change,
                      std::optional<WallTime> position_time) {
  WILCO_TRY(validate_change(world, change));
  note_overrides(record, change.mask, world.caller.writer);
  return store_session(world, std::move(record), std::move(change), position_time);
}

void end_session(World& world, const SessionRecord& record, model::CloseReason reason,
                 const std::string& message) {
  note_ending(world, record, {record.session.id, reason, message});
  StoredRoom stored(world, world.state.rooms.at(record.room));
  room::end_session(stored, std::string(record.session.player));
}

Result<std::string> admit(World& world, const std::string& room, const SessionSpec& spec,
                          const std::string& request_id, const std::string& region) {
  const std::string& player = spec.session.player;
  WILCO_TRY(model::validate_text("request_id", request_id, model::kMaxNameBytes));
  WILCO_TRY(refuse_if_banned(world, room, player));
  const auto found = find_or_create_room(world, room, region);
  WILCO_TRY(found);
  Room& target = **found;
  const SessionRecord* old = find_in(target.sessions, player);
  const bool is_repeat = old != nullptr && !request_id.empty() && old->request_id == request_id;
  if (!is_repeat) WILCO_TRY(start_session(world, target, change_from(spec), spec.position_time, request_id));
  return token_of(world.state, target.sessions.at(player));
}

Status update_session(World& world, const std::string& room, const SessionSpec& spec, SessionMask mask) {
  const auto found = find_session(world, room, spec.session.player);
  WILCO_TRY(found);
  room::SessionChange change = change_from(spec, mask);
  if (!mask[kPrivateNets]) change.private_nets.clear();
  return change_session(world, **found, std::move(change), spec.position_time);
}

Status remove_session(World& world, const std::string& room, const std::string& player) {
  const auto found = find_session(world, room, player);
  WILCO_TRY(found);
  end_session(world, **found, model::CloseReason::kRemoved);
  return {};
}

}  // namespace wilco::control
