#include "services/control/core/room_state.h"

#include "libs/model/text.h"
#include "libs/room/private_nets.h"
#include "libs/room/whole_room.h"
#include "services/control/core/budget.h"
#include "services/control/core/moderation.h"
#include "services/control/core/nets.h"
#include "services/control/core/ownership.h"
#include "services/control/core/rooms.h"
#include "services/control/core/stored_room.h"
#include "services/control/core/tokens.h"
#include "services/control/core/write_counts.h"

namespace wilco::control {
namespace {

using Admissions = std::vector<Admission>;
using room::about_player;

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

// Finds or creates the room, and ends the sessions that are not listed and that `may_remove` chooses.
Result<Room*> remove_unlisted(World& world, const RoomState& wanted, const auto& may_remove) {
  const auto players = distinct_players(world, wanted.sessions);
  WILCO_TRY(players);
  auto found = find_or_create_room(world, wanted.room, wanted.region);
  WILCO_TRY(found);
  Room& room = **found;
  room.active_at = world.clock.now;
  for (auto at = room.sessions.begin(); at != room.sessions.end();) {
    const auto& [player, record] = *at++;
    if (!players->contains(player) && may_remove(record))
      end_session(world, record, model::CloseReason::kRemoved);
  }
  return found;
}

// Empty if the player may come in. A game that states its room does not thereby undo a moderator's kick.
std::string refusal_of(const World& world, const Room& room, const std::string& player) {
  if (const Status banned = refuse_if_banned(world, room.record.name, player); !banned.ok())
    return banned.error().message;
  if (restriction_on(world, Sanction::kKick, room.record.name, player) != nullptr)
    return "the player was kicked; only an admission lets them back";
  return {};
}

Result<Admission> keep_or_admit(World& world, Room& room, room::SessionChange change,
                                std::optional<WallTime> position_time) {
  const std::string player = change.session.player;
  if (const SessionRecord* present = find_in(room.sessions, player)) {
    SessionRecord record = *present;
    take_over(world.caller, record, change);
    WILCO_TRY(change_session(world, std::move(record), std::move(change), position_time));
  } else if (std::string refusal = refusal_of(world, room, player); !refusal.empty()) {
    return Admission{.player = player, .refusal = std::move(refusal)};
  } else {
    WILCO_TRY(start_session(world, room, std::move(change), position_time, ""));
  }
  return Admission{player, token_of(world.state, room.sessions.at(player))};
}

// Somebody else may have removed a net since the caller named it.
void drop_unknown_nets(const World& world, const Room& room, room::SessionChange& change) {
  std::erase_if(change.private_nets, [&](const std::string& net) {
    return room::find_private_net(world.state.table_of(room), net) == nullptr;
  });
}

Result<Admissions> apply_state(World& world, Room& room, RoomState wanted, bool is_restore,
                               const std::function<bool(const std::string& owner)>& may_remove) {
  const RoomCounts counts(world, room);
  WILCO_TRY(counts.check(wanted.formations.size(), 0));
  if (wanted.nets) WILCO_TRY(prepare_table(world, *wanted.nets));
  room::RoomChange change{.nets = std::move(wanted.nets), .formations = std::move(wanted.formations)};
  for (const SessionSpec& spec : wanted.sessions) change.sessions.push_back(change_from(spec));
  WILCO_TRY(room::take_members_from_formations(change));
  room::remove_unstated(change, room, may_remove);

  Admissions admissions;
  StoredRoom stored(world, room);
  WILCO_TRY(room::change_room(stored, std::move(change), [&](room::SessionChange stated) -> Status {
    if (is_restore) drop_unknown_nets(world, room, stated);
    auto admission =
        keep_or_admit(world, room, std::move(stated), wanted.sessions[admissions.size()].position_time);
    WILCO_TRY(admission);
    admissions.push_back(*std::move(admission));
    return {};
  }));
  WILCO_TRY(counts.check());
  return admissions;
}

// For a room that has all of the caller's writes.
Result<Admissions> admit_expired(World& world, Room& room, const RoomState& wanted, bool any_expired) {
  Admissions admissions;
  for (const SessionSpec& spec : wanted.sessions) {
    const std::string& player = spec.session.player;
    if (const SessionRecord* record = find_in(room.sessions, player)) {
      admissions.push_back({player, token_of(world.state, *record)});
    } else if (!any_expired && refusal_of(world, room, player).empty()) {
      admissions.push_back(
          {.player = player,
           .refusal = "another caller removed the player; only an admission lets them back"});
    } else {
      room::SessionChange change = change_from(spec);
      drop_unknown_nets(world, room, change);
      auto admission = keep_or_admit(world, room, std::move(change), spec.position_time);
      if (!admission.ok()) return about_player(player, admission.error());
      admissions.push_back(*std::move(admission));
    }
  }
  return admissions;
}

// Somebody else's formation may have been the parent.
void drop_unknown_parents(const Room& room, std::vector<FormationSpec>& formations) {
  std::set<std::string> listed;
  for (const FormationSpec& spec : formations) listed.insert(spec.formation.id);
  for (FormationSpec& spec : formations) {
    std::string& parent = spec.formation.parent;
    if (!listed.contains(parent) && !room.formations.contains(parent)) parent.clear();
  }
}

Status apply_histories(World& world, Room& room, const std::vector<room::PlayerHistory>& histories) {
  WILCO_TRY(RoomCounts(world, room).check(0, histories.size()));
  StoredRoom stored(world, room);
  for (const room::PlayerHistory& history : histories) {
    WILCO_TRY(model::validate_id("player", history.departure.player));
    WILCO_TRY(model::validate_text("team", history.departure.team, model::kMaxIdBytes));
    for (const auto* ids : {&history.departure.anchors, &history.departure.new_nets}) {
      for (const std::string& id : *ids) WILCO_TRY(model::validate_id("an id in a history", id));
    }
    room::restore_history(stored, history);
  }
  return {};
}

}  // namespace

Result<Admissions> admit_all(World& world, const std::string& room, const std::vector<SessionSpec>& sessions,
                             const std::string& request_id, const std::string& region) {
  WILCO_TRY(distinct_players(world, sessions));
  WILCO_TRY(find_or_create_room(world, room, region));
  Admissions admissions;
  for (const SessionSpec& spec : sessions) {
    const std::string& player = spec.session.player;
    if (const Status banned = refuse_if_banned(world, room, player); !banned.ok()) {
      admissions.push_back({.player = player, .refusal = banned.error().message});
      continue;
    }
    auto token = admit(world, room, spec, request_id);
    if (!token.ok()) return about_player(player, token.error());
    admissions.push_back({player, *std::move(token)});
  }
  return admissions;
}

Result<Admissions> set_room_state(World& world, RoomState wanted) {
  const auto found = find_or_create_room(world, wanted.room, wanted.region);
  WILCO_TRY(found);
  const Share share(world, **found, wanted.sessions);
  WILCO_TRY(remove_unlisted(world, wanted,
                            [&](const SessionRecord& record) { return share.includes(record.owner); }));
  return apply_state(world, **found, std::move(wanted), false,
                     [&](const std::string& owner) { return share.includes(owner); });
}

Result<Admissions> restore_room(World& world, RoomState wanted, std::uint64_t writes,
                                const std::vector<room::PlayerHistory>& histories) {
  const Caller& caller = world.caller;
  if (caller.caller_id.empty()) return invalid_argument("a restore needs sequence.caller_id");
  const auto found = remove_unlisted(world, wanted, [&](const SessionRecord& record) {
    return record.owner == caller.writer && record.caller_id == caller.caller_id;
  });
  WILCO_TRY(found);
  Room& room = **found;
  const WriteCountRecord* known = write_count_of(world, room);
  const bool has_all_writes = known != nullptr && known->count == writes;
  const bool any_expired = known != nullptr && known->sessions_expired;
  set_write_count(world, room, writes);
  if (has_all_writes) return admit_expired(world, room, wanted, any_expired);

  drop_unknown_parents(room, wanted.formations);
  auto admissions = apply_state(world, room, std::move(wanted), true,
                                [&](const std::string& owner) { return owner == caller.writer; });
  WILCO_TRY(admissions);
  WILCO_TRY(apply_histories(world, room, histories));
  return admissions;
}

}  // namespace wilco::control
