#include "services/relay/routing/roster.h"

namespace wilco::routing {

void Roster::set_nets(model::NetTable nets) {
  nets_ = std::move(nets);
  nets_by_key_.clear();
  std::map<double, Grid> grids;
  for (model::Net& net : nets_) {
    std::ranges::sort(net.members);
    nets_by_key_[model::net_key(net.id)] = &net;
    const double side = Grid::side_for(net.range_m);
    if (net.kind != model::NetKind::kProximity || grids.contains(side)) continue;
    if (grids.insert(grids_.extract(side)).inserted) continue;
    Grid& grid = grids.emplace(side, side).first->second;
    for (Member* member : everyone_) grid.move(*member, std::nullopt, member->session.coordinates);
  }
  grids_ = std::move(grids);
}

Member& Roster::put(model::Session session, Time now) {
  std::unique_ptr<Member>& member = members_[session.id];
  if (!member) {
    member = std::make_unique<Member>(memory_);
    everyone_.insert(member.get());
  }
  if (!session.coordinates) session.coordinates = member->session.coordinates;
  if (!session.has_position) session.coordinates.reset();
  std::ranges::sort(session.blocked_players);
  member->muted_until = session.muted_for >= kNever - now ? kNever : now + session.muted_for;
  reindex(*member, member->session, session);
  member->session = std::move(session);
  return *member;
}

void Roster::remove(Member& member) {
  reindex(member, member.session, {});
  everyone_.erase(&member);
  members_.erase(members_.find(member.session.id));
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

const model::Net* Roster::find_net(model::NetKey key) const {
  const auto found = nets_by_key_.find(key);
  return found == nets_by_key_.end() ? nullptr : found->second;
}

Member* Roster::find(const model::SessionId& id) const {
  const auto found = members_.find(id);
  return found == members_.end() ? nullptr : found->second.get();
}

Member* Roster::find_player(const std::string& player) const {
  const auto found = players_.find(player);
  return found == players_.end() ? nullptr : found->second;
}

model::Floor Roster::permission(const Member& member, const model::Net& net) const {
  bool belongs = false;
  for_each_audience(member, net, [&](GroupId /*group*/, const auto& /*each*/) { belongs = true; });
  if (!belongs) return model::Floor::kNotMember;
  const auto& allowed = member.session.transmit_nets;
  if (net.kind == model::NetKind::kAtc || !allowed || std::ranges::count(*allowed, net.id) > 0) {
    return model::Floor::kGranted;
  }
  return model::Floor::kNotAllowed;
}

}  // namespace wilco::routing
