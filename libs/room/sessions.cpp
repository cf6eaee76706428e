#include "libs/room/sessions.h"

#include <algorithm>

#include "libs/room/departures.h"
#include "libs/room/formations.h"
#include "libs/room/private_nets.h"

namespace wilco::room {
namespace {

void for_each_field(auto& a, auto& b, const auto& visit) {
  visit(kCallsign, a.callsign, b.callsign);
  visit(kTeam, a.team, b.team);
  visit(kPosition, a.has_position, b.has_position);
  visit(kFormation, a.formation, b.formation);
  visit(kTransmitNets, a.transmit_nets, b.transmit_nets);
  visit(kPriority, a.priority, b.priority);
  visit(kMonitor, a.monitor, b.monitor);
  visit(kBlockedPlayers, a.blocked_players, b.blocked_players);
}

void keep_unstated_fields(SessionChange& change, const model::Session& old) {
  for_each_field(change.session, old, [&](SessionField field, auto& stated, const auto& kept) {
    if (!change.mask[field]) stated = kept;
  });
  if (!change.mask[kPosition]) change.session.coordinates = old.coordinates;
}

// The one place that says what a change of team ends. `held` is what the player had in the old team.
void leave_team(Model& room, SessionChange& change, DepartureRecord held) {
  model::Session& session = change.session;
  if (!change.mask[kFormation]) session.formation.clear();
  for (const std::string& id : held.anchors) {
    if (id == session.formation || std::ranges::binary_search(change.anchors, id)) continue;
    if (!room.groups().anchors.contains({session.player, id})) continue;
    FormationRecord record = room.groups().formations.at(id);
    record.formation.anchor.clear();
    room.put(std::move(record));
  }
  held.new_nets.insert(held.new_nets.end(), change.private_nets.begin(), change.private_nets.end());
  leave_private_nets(room, session.player, Nets::kJoinedAndListed, held.new_nets);
}

// What the player holds from their last team, if that is not `team`.
std::optional<DepartureRecord> held_in_other_team(const Model& room, const std::string& player,
                                                  const std::string& team) {
  if (const model::Session* present = room.find_session(player)) {
    if (present->team == team) return std::nullopt;
    return DepartureRecord{.anchors = paired_with(room.groups().anchors, player)};
  }
  const DepartureRecord* departure = find_in(room.groups().departures, player);
  return departure != nullptr && departure->team != team ? std::optional(*departure) : std::nullopt;
}

}  // namespace

Status put_session(Model& room, SessionChange change) {
  const std::string player = change.session.player;
  if (const model::Session* old = room.find_session(player)) keep_unstated_fields(change, *old);
  if (change.session.callsign.empty()) change.session.callsign = player;
  std::ranges::sort(change.anchors);

  if (auto held = held_in_other_team(room, player, change.session.team))
    leave_team(room, change, *std::move(held));
  if (const DepartureRecord* departure = find_in(room.groups().departures, player)) room.erase(*departure);
  if (change.mask[kPrivateNets])
    leave_private_nets(room, player, Nets::kJoinedAndListed, change.private_nets);
  for (const std::string& net : change.private_nets) WILCO_TRY(set_membership(room, player, net, true));
  put_member(room, std::move(change.session));
  return {};
}

void end_session(Model& room, const std::string& player) {
  const model::Session* session = room.find_session(player);
  if (session == nullptr) return;
  const model::Session last{.player = player, .team = session->team, .formation = session->formation};
  room.erase_session(last.player);
  drop_if_abandoned(room, last.formation);
  leave_private_nets(room, last.player, Nets::kJoined);
  note_departure(room, last.player, last.team);
}

SessionMask differences(const model::Session& a, const model::Session& b) {
  SessionMask mask;
  for_each_field(a, b,
                 [&](SessionField field, const auto& one, const auto& other) { mask[field] = one != other; });
  return mask;
}

}  // namespace wilco::room
