#include "tests/oracle/oracle.h"

namespace wilco::oracle {

void Oracle::follow(const Call& call) {
  given_now_.clear();
  std::visit([&](const auto& typed) { take(typed); }, call);
  refresh_room();
}

void Oracle::forget_moderation() {
  muted_.clear();
  kicked_.clear();
  refresh_room();
}

void Oracle::take(const Admit& call) {
  kicked_.erase(call.spec.session.player);
  begin_session(call.spec.session.player);
  put_session(call.spec.session, call.spec.private_nets);
}

void Oracle::take(const Update& call) {
  const model::Session& stated = call.spec.session;
  model::Session session = room_.sessions.at(stated.player);
  if (call.mask[control::kTeam] && stated.team != session.team) {
    session.team = stated.team;
    session.formation.clear();
  }
  if (call.mask[control::kFormation]) session.formation = stated.formation;
  if (call.mask[control::kPosition]) session.coordinates = stated.coordinates;
  if (call.mask[control::kTransmitNets]) session.transmit_nets = stated.transmit_nets;
  if (!call.mask[control::kPrivateNets]) return put_session(session, {});
  for (const auto& [id, net] : room_.nets) set_member({session.player, id}, false);
  put_session(session, call.spec.private_nets);
}

void Oracle::take(const Kick& call) {
  kicked_.insert(call.player);
  end_session(call.player);
}

void Oracle::take(const Mute& call) {
  muted_.erase(call.player);
  if (call.muted) muted_.insert(call.player);
}

void Oracle::take(const UpdateFormations& call) {
  for (const std::string& id : call.remove) remove_formation(id);
  for (const auto& [formation, members] : call.formations) {
    put_formation(formation);
    for (auto& [player, session] : room_.sessions) {
      if (session.formation == formation.id) session.formation.clear();
      if (player != formation.anchor && std::ranges::count(members, player) > 0)
        session.formation = formation.id;
    }
  }
  // A child that this very call states may name a parent that it removes.
  for (const std::string& id : call.remove) remove_formation(id);
}

void Oracle::take(const UpdateNetMembers& call) {
  for (const std::string& player : call.remove) set_member({player, call.net}, false);
  for (const std::string& player : call.add) set_member({player, call.net}, true);
}

void Oracle::take(const SetRoomState& call) {
  const auto stated = [&](const std::string& player) {
    const auto found =
        std::ranges::find(call.sessions, player, [](const auto& spec) { return spec.session.player; });
    return found != call.sessions.end() ? &*found : nullptr;
  };
  for (const auto& [player, session] : std::map(room_.sessions)) {
    if (stated(player) == nullptr) end_session(player);
  }
  std::erase_if(added_, [&](const Place& place) {
    const control::SessionSpec* spec = stated(place.first);
    return spec == nullptr || std::ranges::count(spec->private_nets, place.second) == 0;
  });
  if (call.nets) set_table(*call.nets);
  for (const control::FormationSpec& spec : call.formations) {
    put_formation(spec.formation);
    given_now_.emplace(spec.formation.anchor, spec.formation.id);
  }
  for (const auto& [id, formation] : std::map(room_.formations)) {
    if (std::ranges::count(call.formations, id, [](const auto& spec) { return spec.formation.id; }) == 0)
      remove_formation(id);
  }
  for (const control::SessionSpec& spec : call.sessions) {
    if (kicked_.contains(spec.session.player)) continue;
    if (!room_.sessions.contains(spec.session.player)) begin_session(spec.session.player);
    put_session(spec.session, spec.private_nets);
  }
}

void Oracle::begin_session(const std::string& player) { ++sessions_begun_[player]; }

void Oracle::put_session(const model::Session& session, const Ids& private_nets) {
  const std::string& player = session.player;
  room_.sessions[player] = session;
  given_now_.emplace(player, session.formation);
  for (const std::string& net : private_nets) set_member({player, net}, true);
  const auto last = last_teams_.find(player);
  if (last != last_teams_.end() && last->second != session.team) end_old_team(player);
  last_teams_[player] = session.team;
  std::erase_if(given_while_away_, [&](const Place& place) { return place.first == player; });
}

void Oracle::end_session(const std::string& player) {
  if (room_.sessions.erase(player) > 0)
    std::erase_if(added_, [&](const Place& place) { return place.first == player; });
}

void Oracle::end_old_team(const std::string& player) {
  const auto is_from_old_team = [&](const std::string& id) {
    return !given_now_.contains({player, id}) && !given_while_away_.contains({player, id});
  };
  for (auto& [id, formation] : room_.formations) {
    if (formation.anchor == player && is_from_old_team(id)) formation.anchor.clear();
  }
  for (const auto& [id, net] : room_.nets) {
    if (is_from_old_team(id)) set_member({player, id}, false);
  }
}

void Oracle::give(const Place& place) {
  given_now_.insert(place);
  if (!room_.sessions.contains(place.first)) given_while_away_.insert(place);
}

void Oracle::set_member(const Place& place, bool member) {
  if (member) give(place);
  added_.erase(place);
  taken_off_.erase(place);
  if (member != listed_.contains(place)) (member ? added_ : taken_off_).insert(place);
}

void Oracle::set_table(const model::NetTable& nets) {
  const std::set<Place> before = std::exchange(listed_, {});
  room_.nets.clear();
  for (const model::Net& net : nets) {
    room_.nets[net.id] = net;
    for (const std::string& player : net.members) listed_.emplace(player, net.id);
  }
  std::vector<Place> changed;
  std::ranges::set_symmetric_difference(before, listed_, std::back_inserter(changed));
  for (const Place& place : changed) {
    taken_off_.erase(place);
    std::erase_if(added_, [&](const Place& added) { return added.second == place.second; });
    if (listed_.contains(place)) give(place);
  }
  std::erase_if(added_, [&](const Place& place) { return !room_.nets.contains(place.second); });
}

void Oracle::put_formation(const model::Formation& formation) {
  if (room_.formations[formation.id].anchor != formation.anchor) give({formation.anchor, formation.id});
  room_.formations[formation.id] = formation;
}

void Oracle::remove_formation(const std::string& id) {
  room_.formations.erase(id);
  for (auto& [child, formation] : room_.formations) {
    if (formation.parent == id) formation.parent.clear();
  }
  for (auto& [player, session] : room_.sessions) {
    if (session.formation == id) session.formation.clear();
  }
}

void Oracle::refresh_room() {
  for (auto& [player, session] : room_.sessions)
    session.muted_for = muted_.contains(player) ? model::kUntilLifted : Duration{};
  for (auto& [id, net] : room_.nets) net.members.clear();
  for (const auto* places : {&listed_, &added_}) {
    for (const Place& place : *places) {
      if (!taken_off_.contains(place)) room_.nets.at(place.second).members.push_back(place.first);
    }
  }
}

}  // namespace wilco::oracle
