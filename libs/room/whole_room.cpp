#include "libs/room/whole_room.h"

#include <fmt/core.h>

#include <algorithm>

#include "libs/model/text.h"
#include "libs/room/private_nets.h"

namespace wilco::room {

Error about_player(const std::string& player, Error error) {
  error.message = fmt::format("player {}: {}", model::quoted(player), error.message);
  return error;
}

Status take_members_from_formations(RoomChange& change) {
  auto by_member = formations_by_member(change.formations);
  WILCO_TRY(by_member);
  for (SessionChange& stated : change.sessions) {
    model::Session& session = stated.session;
    const auto listed = by_member->extract(session.player);
    if (listed.empty()) continue;
    if (!session.formation.empty() && session.formation != listed.mapped())
      return about_player(listed.key(), invalid_argument("is given two formations"));
    session.formation = listed.mapped();
  }
  if (by_member->empty()) return {};
  return about_player(by_member->begin()->first,
                      invalid_argument("is a formation's member but not among the sessions"));
}

void remove_unstated(RoomChange& change, const Groups& groups,
                     const std::function<bool(const std::string& owner)>& may_remove) {
  std::set<std::string_view> formations;
  for (const FormationSpec& spec : change.formations) formations.insert(spec.formation.id);
  for (const auto& [id, record] : groups.formations) {
    // An implicit one goes by itself, with its last member.
    if (!record.implicit && !formations.contains(id) && may_remove(record.owner))
      change.removed_formations.push_back(id);
  }
  std::map<std::string_view, const std::vector<std::string>*> nets_by_player;
  for (const SessionChange& stated : change.sessions)
    nets_by_player.emplace(stated.session.player, &stated.private_nets);
  for (const auto& [key, record] : groups.memberships) {
    const auto* const* nets = find_in(nets_by_player, record.player);
    const bool is_stated = nets != nullptr && std::ranges::count(**nets, record.net) > 0;
    if (record.member && !is_stated && may_remove(record.owner)) change.removed_memberships.push_back(key);
  }
}

Status change_room(Model& room, RoomChange change, const std::function<Status(SessionChange)>& put) {
  for (const auto& [player, net] : change.removed_memberships)
    room.erase(MembershipRecord{room.name(), player, net});
  const TableChange table = change.nets ? set_nets(room, std::move(change.nets)) : TableChange({}, {});
  WILCO_TRY(reshape_formations(room, change.formations, change.removed_formations));
  // This empties them, also of players whom the call does not list.
  WILCO_TRY(update_formations(room, {}, change.removed_formations));

  std::set<NamePair> anchors;
  for (const FormationSpec& spec : change.formations)
    anchors.emplace(spec.formation.anchor, spec.formation.id);
  for (SessionChange& stated : change.sessions) {
    const std::string player = stated.session.player;
    stated.anchors = paired_with(anchors, player);
    std::ranges::copy(table.new_nets_of(player), std::back_inserter(stated.private_nets));
    if (const Status status = put(std::move(stated)); !status.ok())
      return about_player(player, status.error());
  }
  return {};
}

}  // namespace wilco::room
