#include "services/control/core/sessions.h"

#include <fmt/core.h>

#include <algorithm>

#include "libs/model/text.h"
#include "libs/wire/token.h"
#include "services/control/core/formations.h"
#include "services/control/core/keys.h"
#include "services/control/core/moderation.h"
#include "services/control/core/nets.h"
#include "services/control/core/rooms.h"

namespace wilco::control {
namespace {

Status validate_ids(std::string_view what, const std::vector<std::string>& ids, std::size_t most) {
  if (ids.size() > most) return limit_reached(what, most);
  for (const std::string& id : ids) WILCO_TRY(model::validate_id(fmt::format("an id in {}", what), id));
  return {};
}

Status validate_session(const World& world, const model::Session& session) {
  WILCO_TRY(model::validate_id("player", session.player));
  WILCO_TRY(model::validate_text("callsign", session.callsign, model::kMaxNameBytes));
  if (!session.team.empty()) WILCO_TRY(model::validate_id("team", session.team));
  if (!session.formation.empty()) WILCO_TRY(model::validate_id("formation", session.formation));
  if (session.coordinates && !session.coordinates->is_finite())
    return invalid_argument("position must be finite");
  if (session.transmit_nets) {
    WILCO_TRY(validate_ids("transmit_nets", *session.transmit_nets, world.options.limits.nets_per_room));
  }
  return validate_ids("blocked_players", session.blocked_players, model::kMaxBlockedPlayers);
}

void set_position(SessionRecord& record, const SessionSpec& spec) {
  const auto& coordinates = spec.session.coordinates;
  const bool is_older = spec.position_time && *spec.position_time < record.presence.sampled;
  if (coordinates && record.session.has_position && is_older) return;
  record.session.has_position = coordinates.has_value();
  record.session.coordinates = coordinates;
  record.presence.streamed.reset();
  record.presence.sampled = spec.position_time.value_or(WallTime{});
}

void copy_fields(SessionRecord& record, const SessionSpec& spec, SessionMask mask) {
  model::Session& to = record.session;
  const model::Session& from = spec.session;
  if (mask[kCallsign]) to.callsign = from.callsign.empty() ? from.player : from.callsign;
  if (mask[kTeam]) to.team = from.team;
  if (mask[kPosition]) set_position(record, spec);
  if (mask[kFormation]) to.formation = from.formation;
  if (mask[kTransmitNets]) to.transmit_nets = from.transmit_nets;
  if (mask[kPriority]) to.priority = from.priority;
  if (mask[kMonitor]) to.monitor = from.monitor;
  if (mask[kBlockedPlayers]) to.blocked_players = from.blocked_players;
}

void leave_old_team(World& world, Room& room, const std::string& player, const std::string& new_formation) {
  give_up_anchors(world, room, player, new_formation);
  leave_private_nets(world, room, player);
}

Status save_session(World& world, Room& room, SessionRecord record, const std::vector<std::string>& join) {
  const model::Session& session = record.session;
  WILCO_TRY(validate_session(world, session));
  WILCO_TRY(ensure_formation(world, room, session.formation));
  for (const std::string& net : join) WILCO_TRY(set_membership(world, room, session.player, net, true));
  record.presence.active_at = world.clock.now;

  SessionRecord* old = find_in(room.sessions, session.player);
  if (old != nullptr && old->session == session && old->coordinates() == record.coordinates()) {
    old->presence = record.presence;
    return {};
  }
  const std::string former = old != nullptr ? old->session.formation : "";
  world.state.put(std::move(record));
  drop_if_abandoned(world, room, former);
  return {};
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

Result<SessionRecord> new_session(World& world, const Room& room, const SessionSpec& spec) {
  SessionRecord record{
      .room = room.record.name,
      .session = {.id = world.random.next<model::SessionId>(), .player = spec.session.player},
      .secret_id = active_secret(world),
      .issued = world.clock.upcoming(),
      .admitted = world.clock.wall};
  copy_fields(record, spec, SessionMask().set());
  WILCO_TRY(validate_session(world, record.session));
  world.fleet.open(record.room, room.record.region);
  for (const model::Address& address : world.fleet.token_addresses(record.room)) {
    record.token_relays += (record.token_relays.empty() ? "" : " ") + model::to_string(address);
  }
  if (record.token_relays.empty()) {
    return Error{ErrorCode::kUnavailable,
                 "no relay has registered, so a token would lead nowhere; start wilco-relay"};
  }
  return record;
}

}  // namespace

std::string token_of(const State& state, const SessionRecord& record) {
  std::vector<model::Address> relays;
  for (std::string_view rest = record.token_relays; !rest.empty();) {
    const std::string_view address = rest.substr(0, rest.find(' '));
    relays.push_back(*model::parse_address(address));
    rest.remove_prefix(std::min(rest.size(), address.size() + 1));
  }
  return wire::format_token(wire::make_token(state.secrets.at(record.secret_id), record.room,
                                             record.session.id, record.issued, std::move(relays)));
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
  if (old != nullptr && !request_id.empty() && old->request_id == request_id)
    return token_of(world.state, *old);
  if (old == nullptr) WILCO_TRY(check_capacity(world, target));

  auto record = new_session(world, target, spec);
  WILCO_TRY(record);
  record->request_id = request_id;
  if (old != nullptr) {
    if (old->session.team != spec.session.team) leave_old_team(world, target, player, spec.session.formation);
    note_ending(world, *old, {old->session.id, model::CloseReason::kReplaced});
  }
  note_readmission(world, target, player);
  WILCO_TRY(save_session(world, target, *std::move(record), spec.private_nets));
  world.emit({.kind = Event::Kind::kJoined, .room = room, .player = player});
  return token_of(world.state, target.sessions.at(player));
}

Status update_session(World& world, const std::string& room, const SessionSpec& spec, SessionMask mask) {
  const std::string& player = spec.session.player;
  const auto found = find_session(world, room, player);
  WILCO_TRY(found);
  Room& target = world.state.rooms.at(room);
  SessionRecord record = **found;
  copy_fields(record, spec, mask);
  if (record.session.team != (*found)->session.team) {
    if (!mask[kFormation]) record.session.formation.clear();
    leave_old_team(world, target, player, record.session.formation);
  }
  if (!mask[kPrivateNets]) return save_session(world, target, std::move(record), {});
  leave_private_nets(world, target, player);
  return save_session(world, target, std::move(record), spec.private_nets);
}

Status restate_session(World& world, Room& room, const SessionSpec& spec) {
  SessionRecord record = room.sessions.at(spec.session.player);
  copy_fields(record, spec, SessionMask().set());
  return save_session(world, room, std::move(record), spec.private_nets);
}

Status remove_session(World& world, const std::string& room, const std::string& player) {
  const auto found = find_session(world, room, player);
  WILCO_TRY(found);
  end_session(world, **found, model::CloseReason::kRemoved);
  return {};
}

void end_session(World& world, SessionRecord record, model::CloseReason reason, const std::string& message) {
  Room& room = world.state.rooms.at(record.room);
  const std::string player = record.session.player;
  const std::string formation = record.session.formation;
  note_ending(world, record, {record.session.id, reason, message});
  world.state.erase(std::move(record));
  drop_if_abandoned(world, room, formation);
  // Nets that the player joined; those whose table lists them keep them for next time.
  for (auto at = room.memberships.lower_bound({player, ""});
       at != room.memberships.end() && at->first.first == player;) {
    const MembershipRecord& membership = (at++)->second;
    if (membership.member) world.state.erase(membership);
  }
}

}  // namespace wilco::control
