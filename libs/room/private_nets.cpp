#include "libs/room/private_nets.h"

#include <fmt/core.h>

#include <algorithm>

#include "libs/model/text.h"
#include "libs/room/departures.h"

namespace wilco::room {
namespace {

bool lists(const model::Net* net, const std::string& player) {
  return net != nullptr && std::ranges::binary_search(net->members, player);
}

}  // namespace

void sort_members(model::NetTable& nets) {
  for (model::Net& net : nets) {
    std::ranges::sort(net.members);
    net.members.erase(std::ranges::unique(net.members).begin(), net.members.end());
  }
}

const model::Net* find_private_net(const model::NetTable& nets, const std::string& id) {
  const auto found = std::ranges::find(nets, id, &model::Net::id);
  return found != nets.end() && found->kind == model::NetKind::kPrivate ? &*found : nullptr;
}

bool is_member(const Groups& groups, const model::Net& net, const std::string& player) {
  const MembershipRecord* record = find_in(groups.memberships, NamePair{player, net.id});
  return record != nullptr ? record->member : lists(&net, player);
}

std::vector<std::string> private_nets_of(const Groups& groups, const model::NetTable& nets,
                                         const std::string& player) {
  std::vector<std::string> ids;
  for (const model::Net& net : nets) {
    if (net.kind == model::NetKind::kPrivate && is_member(groups, net, player)) ids.push_back(net.id);
  }
  return ids;
}

std::vector<std::string> joined_nets_of(const Groups& groups, const std::string& player) {
  std::vector<std::string> ids;
  for (auto at = groups.memberships.lower_bound({player, ""});
       at != groups.memberships.end() && at->first.first == player; ++at) {
    if (at->second.member) ids.push_back(at->second.net);
  }
  return ids;
}

bool has_left_nets(const Groups& groups, const std::string& player) {
  for (auto at = groups.memberships.lower_bound({player, ""});
       at != groups.memberships.end() && at->first.first == player; ++at) {
    if (!at->second.member) return true;
  }
  return false;
}

model::NetTable with_present_members(const Groups& groups, model::NetTable nets) {
  if (groups.memberships.empty()) return nets;
  ByName<model::Net*> by_id;
  for (model::Net& net : nets) {
    if (net.kind == model::NetKind::kPrivate) by_id.emplace(net.id, &net);
    std::erase_if(net.members,
                  [&](const std::string& player) { return groups.memberships.contains({player, net.id}); });
  }
  for (const auto& [key, record] : groups.memberships) {
    model::Net* const* net = find_in(by_id, record.net);
    if (record.member && net != nullptr) (*net)->members.push_back(record.player);
  }
  sort_members(nets);
  return nets;
}

Status set_membership(Model& room, const std::string& player, const std::string& net, bool member) {
  WILCO_TRY(model::validate_id("player", player));
  const model::Net* found = find_private_net(room.nets(), net);
  if (found == nullptr && !room.is_partial()) {
    return Error{ErrorCode::kNotFound, fmt::format("room {} has no private net {}",
                                                   model::quoted(room.name()), model::quoted(net))};
  }
  if (member) note_net_given(room, player, net);
  // A record exists only where it differs from the table.
  const bool needs_record = lists(found, player) != member;
  if (needs_record != room.groups().memberships.contains({player, net}))
    room.apply(MembershipRecord{room.name(), player, net, member}, !needs_record);
  return {};
}

void leave_private_nets(Model& room, const std::string& player, Nets which,
                        const std::vector<std::string>& except) {
  const auto stays = [&](const std::string& net) { return std::ranges::find(except, net) != except.end(); };
  for (const std::string& net : joined_nets_of(room.groups(), player)) {
    if (!stays(net)) room.erase(MembershipRecord{room.name(), player, net});
  }
  if (which == Nets::kJoined) return;
  for (const model::Net& net : room.nets()) {
    if (lists(&net, player) && is_member(room.groups(), net, player) && !stays(net.id))
      room.put(MembershipRecord{room.name(), player, net.id, false});
  }
}

TableChange::TableChange(const model::NetTable& before, const model::NetTable& after) {
  for (const model::Net& net : after) {
    if (net.kind != model::NetKind::kPrivate) continue;
    const model::Net* old = find_private_net(before, net.id);
    // A partial model may have members on a net before it has any table.
    if (old == nullptr ? net.members.empty() : old->members == net.members) same_members_.insert(net.id);
    for (const std::string& player : net.members)
      (lists(old, player) ? still_listed_ : newly_listed_).emplace(player, net.id);
  }
}

void TableChange::apply_to(Model& room) const {
  const Groups& groups = room.groups();
  for (auto at = groups.memberships.begin(); at != groups.memberships.end();) {
    const auto& [key, record] = *at++;
    if (!(record.member ? same_members_.contains(record.net) : still_listed_.contains(key)))
      room.erase(record);
  }
  for (auto at = groups.departures.begin(); at != groups.departures.end();) {
    const auto& [player, departure] = *at++;
    if (departure.anchors.empty() && paired_with(still_listed_, player).empty()) {
      room.erase(departure);
    } else {
      for (const std::string& net : new_nets_of(player)) note_net_given(room, player, net);
    }
  }
}

TableChange set_nets(Model& room, std::optional<model::NetTable> nets) {
  const model::NetTable before = room.nets();
  room.put_nets(std::move(nets));
  TableChange change(before, room.nets());
  change.apply_to(room);
  return change;
}

}  // namespace wilco::room
