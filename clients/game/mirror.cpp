#include "clients/game/mirror.h"

#include <google/protobuf/util/field_mask_util.h>

#include <utility>

namespace wilco::game {

void RoomMirror::Index::add(const std::string& key, const std::string& id) {
  if (!key.empty()) pairs_.emplace(key, id);
}

std::vector<std::string> RoomMirror::Index::find(const std::string& key) const {
  std::vector<std::string> ids;
  for (auto at = pairs_.lower_bound({key, ""}); at != pairs_.end() && at->first == key; ++at) {
    ids.push_back(at->second);
  }
  return ids;
}

void RoomMirror::replace(const v1::SetRoomStateRequest& state) {
  RoomMirror former = std::exchange(*this, {});
  for (const v1::Session& session : state.sessions()) {
    put(session);
    players_.at(session.player()).token = former.players_[session.player()].token;
  }
  for (const v1::Formation& formation : state.formations()) put(formation);
  nets_ = state.has_nets() ? state.nets() : std::move(former.nets_);
}

void RoomMirror::put(const v1::Session& session) {
  const auto [at, fresh] = players_.try_emplace(session.player());
  v1::Session& kept = at->second.session;
  if (!fresh && kept.team() != session.team()) {
    for (const std::string& id : anchored_.find(session.player())) {
      if (id == session.formation()) continue;
      anchored_.remove(session.player(), id);
      formations_.at(id).clear_anchor();
    }
  }
  members_.remove(kept.formation(), session.player());
  members_.add(session.formation(), session.player());
  kept = session;
  kept.clear_status();
}

void RoomMirror::update(const v1::Session& session, google::protobuf::FieldMask changed) {
  using google::protobuf::util::FieldMaskUtil;
  const auto known = players_.find(session.player());
  if (known == players_.end()) return put(session);
  v1::Session merged = known->second.session;
  if (FieldMaskUtil::IsPathInFieldMask("team", changed) && session.team() != merged.team()) {
    changed.add_paths("formation");
    changed.add_paths("private_nets");
  }
  FieldMaskUtil::MergeOptions replacing;
  replacing.set_replace_message_fields(true);
  replacing.set_replace_repeated_fields(true);
  FieldMaskUtil::MergeMessageTo(session, changed, replacing, &merged);
  put(merged);
}

void RoomMirror::erase(const std::string& player) {
  if (const auto gone = players_.extract(player)) members_.remove(gone.mapped().session.formation(), player);
}

bool RoomMirror::has_position(const std::string& player) const {
  const auto found = players_.find(player);
  return found != players_.end() && found->second.session.has_position();
}

void RoomMirror::move_to(v1::Session& session, const std::string& formation) {
  members_.remove(session.formation(), session.player());
  members_.add(formation, session.player());
  session.set_formation(formation);
}

void RoomMirror::put(const v1::Formation& formation) {
  erase_formation(formation.id());
  (formations_[formation.id()] = formation).clear_members();
  anchored_.add(formation.anchor(), formation.id());
  children_.add(formation.parent(), formation.id());
  for (const std::string& member : formation.members()) {
    const auto found = players_.find(member);
    if (found != players_.end() && member != formation.anchor())
      move_to(found->second.session, formation.id());
  }
}

void RoomMirror::erase_formation(const std::string& id) {
  const auto gone = formations_.extract(id);
  if (!gone) return;
  anchored_.remove(gone.mapped().anchor(), id);
  children_.remove(gone.mapped().parent(), id);
}

void RoomMirror::apply(const v1::UpdateFormationsRequest& request) {
  const std::set<std::string> removed(request.remove().begin(), request.remove().end());
  std::set<std::string> emptied = removed;
  for (const v1::Formation& formation : request.formations()) emptied.insert(formation.id());
  for (const std::string& id : emptied) {
    for (const std::string& member : members_.find(id)) move_to(players_.at(member).session, "");
  }
  for (const v1::Formation& formation : request.formations()) put(formation);
  for (const std::string& id : removed) {
    erase_formation(id);
    for (const std::string& child : children_.find(id)) {
      children_.remove(id, child);
      formations_.at(child).clear_parent();
    }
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
