#include "services/relay/routing/roster.h"

#include <utility>

#include "libs/model/check.h"

namespace wilco::routing {
namespace {

// The block list can be a thousand times the rest, so it is not copied.
model::Session without_blocks(const model::Session& session) {
  return {.id = session.id,
          .player = session.player,
          .callsign = session.callsign,
          .team = session.team,
          .formation = session.formation,
          .has_position = session.has_position,
          .coordinates = session.coordinates,
          .transmit_nets = session.transmit_nets,
          .priority = session.priority,
          .monitor = session.monitor,
          .muted_for = session.muted_for};
}

}  // namespace

void Roster::set_nets(std::shared_ptr<const NetCatalog> catalog) {
  catalog_ = std::move(catalog);
  overrides_.clear();
  std::erase_if(grids_, [&](const auto& grid) { return !catalog_->grid_sides().contains(grid.first); });
  for (const double side : catalog_->grid_sides()) {
    const auto [grid, is_new] = grids_.try_emplace(side, side);
    if (!is_new) continue;
    for (Member* member : everyone_) grid->second.move(*member, std::nullopt, member->session.coordinates);
  }
}

void Roster::set_membership(const model::Membership& membership) {
  const model::Net* net = find_net(model::net_key(membership.net));
  if (net == nullptr || net->id != membership.net) return;
  if (membership.member == std::ranges::binary_search(net->members, membership.player)) {
    overrides_[net].erase(membership.player);
  } else {
    overrides_[net][membership.player] = membership.member;
  }
}

const Roster::Overrides& Roster::overrides_of(const model::Net& net) const {
  static const Overrides none;
  const auto found = overrides_.find(&net);
  return found == overrides_.end() ? none : found->second;
}

bool Roster::is_on_private_net(const std::string& player, const model::Net& net) const {
  const Overrides& overrides = overrides_of(net);
  const auto found = overrides.find(player);
  return found != overrides.end() ? found->second : std::ranges::binary_search(net.members, player);
}

const Member& Roster::put(const model::Session& session, Time now) {
  Member*& member = sessions_[session.id];
  if (member == nullptr) {
    if (free_indexes_.empty()) {
      free_indexes_.push_back(static_cast<MemberIndex>(members_.size()));
      members_.emplace_back();
    }
    const MemberIndex index = free_indexes_.back();
    free_indexes_.pop_back();
    members_[index] = std::make_unique<Member>(index, memory_);
    member = members_[index].get();
    everyone_.insert(member);
  }
  model::Session kept = without_blocks(session);
  if (!kept.coordinates) kept.coordinates = member->session.coordinates;
  if (!kept.has_position) kept.coordinates.reset();
  reindex(*member, member->session, kept);
  member->session = std::move(kept);
  member->player = hash_name(session.player);
  if (const NameHash team = hash_name(session.team); team != member->team) {
    member->former_team = std::exchange(member->team, team);
    member->team_changed_at = now;
  }
  member->blocked = BlockList(session.blocked_players);
  member->muted_until = session.muted_for >= kNever - now ? kNever : now + session.muted_for;
  return *member;
}

void Roster::remove(Member& member) {
  reindex(member, member.session, {});
  everyone_.erase(&member);
  sessions_.erase(member.session.id);
  free_indexes_.push_back(member.index);
  members_[free_indexes_.back()].reset();
}

void Roster::reindex(Member& member, const model::Session& from, const model::Session& to) {
  if (find_player(from.player) == &member) players_.erase(from.player);
  if (!to.player.empty()) players_[to.player] = &member;
  if (from.team != to.team) {
    if (const auto team = teams_.find(from.team); team != teams_.end()) {
      team->second.members.erase(&member);
      if (team->second.members.empty()) teams_.erase(team);
    }
    if (!to.team.empty())
      teams_.try_emplace(to.team, Team{++last_group_}).first->second.members.insert(&member);
  }
  if (from.formation != to.formation) {
    if (!from.formation.empty()) formations_.leave(from.formation, member);
    if (!to.formation.empty()) formations_.join(to.formation, member);
  }
  monitors_.erase(&member);
  if (to.monitor) monitors_.insert(&member);
  for (auto& [side, grid] : grids_) grid.move(member, from.coordinates, to.coordinates);
}

void Roster::move(Member& member, const model::Vec3& coordinates) {
  if (!member.session.has_position) return;
  for (auto& [side, grid] : grids_) grid.move(member, member.session.coordinates, coordinates);
  member.session.coordinates = coordinates;
}

Member& Roster::at(MemberIndex index) {
  WILCO_CHECK(index < members_.size() && members_[index], "a member is named only while it is in the room");
  return *members_[index];
}

const Member* Roster::find(const model::SessionId& id) const {
  const auto found = sessions_.find(id);
  return found == sessions_.end() ? nullptr : found->second;
}

const Member* Roster::find_player(const std::string& player) const {
  const auto found = players_.find(player);
  return found == players_.end() ? nullptr : found->second;
}

model::Floor Roster::permission(const Member& member, const model::Net& net) const {
  bool belongs = false;
  for_each_group(member, net, [&](GroupId /*group*/, const auto& /*each*/) { belongs = true; });
  if (!belongs) return model::Floor::kNotMember;
  const auto& allowed = member.session.transmit_nets;
  if (net.kind == model::NetKind::kAtc || !allowed || std::ranges::count(*allowed, net.id) > 0) {
    return model::Floor::kGranted;
  }
  return model::Floor::kNotAllowed;
}

}  // namespace wilco::routing
