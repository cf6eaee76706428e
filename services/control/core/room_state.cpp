#include "services/control/core/room_state.h"

#include <fmt/core.h>

#include "libs/model/text.h"
#include "services/control/core/moderation.h"
#include "services/control/core/nets.h"
#include "services/control/core/rooms.h"

namespace wilco::control {
namespace {

Error about_player(const std::string& player, Error error) {
  error.message = fmt::format("player {}: {}", model::quoted(player), error.message);
  return error;
}

Result<std::set<std::string>> distinct_players(const World& world, const std::vector<SessionSpec>& sessions) {
  const std::size_t most = world.options.limits.sessions_per_room;
  if (sessions.size() > most) return limit_reached("the room's sessions", most, "--max-sessions-per-room");
  std::set<std::string> players;
  for (const SessionSpec& spec : sessions) {
    if (!players.insert(spec.session.player).second) {
      return about_player(spec.session.player, invalid_argument("listed twice"));
    }
  }
  return players;
}

Result<Admission> admit_unless_banned(World& world, const std::string& room, const SessionSpec& spec,
                                      const std::string& request_id) {
  const std::string& player = spec.session.player;
  const Status banned = refuse_if_banned(world, room, player);
  if (!banned.ok()) return Admission{.player = player, .refusal = banned.error().message};
  auto token = admit(world, room, spec, request_id);
  if (!token.ok()) return about_player(player, token.error());
  return Admission{player, *std::move(token)};
}

// A game that restores its state does not thereby undo a moderator's kick.
Result<Admission> keep_or_admit(World& world, Room& room, const SessionSpec& spec) {
  const std::string& player = spec.session.player;
  if (room.sessions.contains(player)) {
    const Status restated = restate_session(world, room, spec);
    if (!restated.ok()) return about_player(player, restated.error());
    return Admission{player, token_of(world.state, room.sessions.at(player))};
  }
  if (stands_kicked(room, player)) {
    return Admission{.player = player, .refusal = "the player was kicked; only an admission lets them back"};
  }
  return admit_unless_banned(world, room.record.name, spec, "");
}

Status take_members_from_formations(RoomState& wanted) {
  auto by_member = formations_by_member(wanted.formations);
  WILCO_TRY(by_member);
  for (SessionSpec& spec : wanted.sessions) {
    const auto listed = by_member->extract(spec.session.player);
    if (listed.empty()) continue;
    if (!spec.session.formation.empty() && spec.session.formation != listed.mapped()) {
      return about_player(listed.key(), invalid_argument("is given two formations"));
    }
    spec.session.formation = listed.mapped();
  }
  if (by_member->empty()) return {};
  return about_player(by_member->begin()->first,
                      invalid_argument("is a formation's member but not among the sessions"));
}

std::vector<std::string> unlisted_formations(const Room& room, const RoomState& wanted) {
  std::set<std::string_view> listed;
  for (const FormationSpec& spec : wanted.formations) listed.insert(spec.formation.id);
  std::vector<std::string> unlisted;
  for (const auto& [id, record] : room.formations) {
    // An implicit one goes by itself, with its last member.
    if (!record.implicit && !listed.contains(id)) unlisted.push_back(id);
  }
  return unlisted;
}

}  // namespace

Result<std::vector<Admission>> admit_all(World& world, const std::string& room,
                                         const std::vector<SessionSpec>& sessions,
                                         const std::string& request_id, const std::string& region) {
  WILCO_TRY(distinct_players(world, sessions));
  WILCO_TRY(find_or_create_room(world, room, region));
  std::vector<Admission> admissions;
  for (const SessionSpec& spec : sessions) {
    auto admission = admit_unless_banned(world, room, spec, request_id);
    WILCO_TRY(admission);
    admissions.push_back(*std::move(admission));
  }
  return admissions;
}

Result<std::vector<Admission>> set_room_state(World& world, RoomState wanted) {
  const auto players = distinct_players(world, wanted.sessions);
  WILCO_TRY(players);
  WILCO_TRY(take_members_from_formations(wanted));
  const auto found = find_or_create_room(world, wanted.room, wanted.region);
  WILCO_TRY(found);
  Room& room = **found;
  room.active_at = world.clock.now;

  for (auto at = room.sessions.begin(); at != room.sessions.end();) {
    const auto& [player, record] = *at++;
    if (!players->contains(player)) end_session(world, record, model::CloseReason::kRemoved);
  }
  if (wanted.nets) WILCO_TRY(set_room_nets(world, wanted.room, std::move(wanted.nets)));
  // Sessions restate the nets they joined. One who left a net that lists them stays out.
  for (auto at = room.memberships.begin(); at != room.memberships.end();) {
    const MembershipRecord& membership = (at++)->second;
    if (membership.member) world.state.erase(membership);
  }
  WILCO_TRY(reshape_formations(world, room, wanted.formations, unlisted_formations(room, wanted)));

  std::vector<Admission> admissions;
  for (const SessionSpec& spec : wanted.sessions) {
    auto admission = keep_or_admit(world, room, spec);
    WILCO_TRY(admission);
    admissions.push_back(*std::move(admission));
  }
  return admissions;
}

}  // namespace wilco::control
