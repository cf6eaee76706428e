#include "clients/game/mirror.h"

#include <set>
#include <utility>

namespace wilco::game {

void RoomMirror::replace(const v1::SetRoomStateRequest& state) {
  auto former = std::exchange(players_, {});
  for (const v1::Session& session : state.sessions())
    players_[session.player()] = {session, former[session.player()].token};
  formations_.clear();
  for (const v1::Formation& formation : state.formations()) put(formation);
  if (state.has_nets()) nets_ = state.nets();
}

void RoomMirror::put(const v1::Session& session) {
  const auto [at, fresh] = players_.try_emplace(session.player());
  if (!fresh && at->second.session.team() != session.team()) {
    for (auto& [id, formation] : formations_) {
      if (formation.anchor() == session.player() && id != session.formation()) formation.clear_anchor();
    }
  }
  at->second.session = session;
  at->second.session.clear_status();
}

void RoomMirror::put(const v1::Formation& formation) {
  (formations_[formation.id()] = formation).clear_members();
  for (const std::string& member : formation.members()) {
    const auto found = players_.find(member);
    if (found != players_.end() && member != formation.anchor())
      found->second.session.set_formation(formation.id());
  }
}

void RoomMirror::apply(const v1::UpdateFormationsRequest& request) {
  const std::set<std::string> removed(request.remove().begin(), request.remove().end());
  std::set<std::string> emptied = removed;
  for (const v1::Formation& formation : request.formations()) emptied.insert(formation.id());
  for (auto& [player, entry] : players_) {
    if (emptied.contains(entry.session.formation())) entry.session.clear_formation();
  }
  for (const v1::Formation& formation : request.formations()) put(formation);
  for (const std::string& id : removed) formations_.erase(id);
  for (auto& [id, formation] : formations_) {
    if (removed.contains(formation.parent())) formation.clear_parent();
  }
  // A parent that a session made by naming it must now be stated.
  for (const v1::Formation& formation : request.formations()) {
    const std::string& parent = formation.parent();
    if (!parent.empty() && !removed.contains(parent)) formations_[parent].set_id(parent);
  }
}

void RoomMirror::set_nets(const v1::NetTable& nets) {
  nets_ = nets;
  std::set<std::string> private_nets;
  for (const v1::Net& net : nets.nets()) {
    if (net.kind() == v1::NET_KIND_PRIVATE) private_nets.insert(net.id());
  }
  for (auto& [player, entry] : players_) {
    auto& joined = *entry.session.mutable_private_nets();
    joined.erase(std::remove_if(joined.begin(), joined.end(),
                                [&](const std::string& id) { return !private_nets.contains(id); }),
                 joined.end());
  }
}

bool RoomMirror::set_token(const std::string& player, const std::string& token) {
  return std::exchange(players_.at(player).token, token) != token;
}

v1::SetRoomStateRequest RoomMirror::state() const {
  v1::SetRoomStateRequest state;
  for (const auto& [player, entry] : players_) *state.add_sessions() = entry.session;
  for (const auto& [id, formation] : formations_) *state.add_formations() = formation;
  if (nets_) *state.mutable_nets() = *nets_;
  return state;
}

}  // namespace wilco::game
