#pragma once

#include <algorithm>
#include <map>
#include <set>

#include "libs/model/feed.h"

namespace wilco::testing {

// The rules, worked out from nothing each time, with no index and no cache.
struct BruteForce {
  std::map<std::string, model::Session> sessions;
  std::map<std::string, model::Formation> formations;
  std::map<std::string, model::Net> nets;

  std::string widen(const std::string& id, model::FormationLevel scope) const {
    const auto self = formations.find(id);
    const auto parent = self == formations.end() ? self : formations.find(self->second.parent);
    if (parent == formations.end() || parent->second.level <= self->second.level ||
        parent->second.level > scope)
      return id;
    return widen(parent->first, scope);
  }

  // Two sessions hear each other if they share one of these; on a proximity net, if they are also in range.
  std::set<std::string> audiences(const model::Session& session, const model::Net& net) const {
    std::set<std::string> keys;
    using enum model::NetKind;
    if (net.kind == kTeam && !session.team.empty()) keys.insert(session.team);
    if (net.kind == kGlobal || net.kind == kAtc || (net.kind == kProximity && session.coordinates) ||
        (net.kind == kPrivate && std::ranges::count(net.members, session.player) > 0)) {
      keys.insert("all");
    }
    if (net.kind != kFlight) return keys;
    if (!session.formation.empty()) keys.insert(widen(session.formation, net.scope));
    for (const auto& [id, formation] : formations) {
      if (formation.anchor == session.player) keys.insert(widen(id, net.scope));
    }
    return keys;
  }

  // kGranted if only a lack of slots could refuse it.
  model::Floor permission(const std::string& player, const std::string& net_id) const {
    const model::Session& talker = sessions.at(player);
    if (talker.muted_for != Duration{}) return model::Floor::kMuted;
    if (!nets.contains(net_id) || audiences(talker, nets.at(net_id)).empty()) return model::Floor::kNotMember;
    const bool is_listed = !talker.transmit_nets || std::ranges::count(*talker.transmit_nets, net_id) > 0;
    return is_listed || nets.at(net_id).kind == model::NetKind::kAtc ? model::Floor::kGranted
                                                                     : model::Floor::kNotAllowed;
  }

  bool hears(const model::Session& listener, const std::string& player, const std::string& net_id) const {
    if (listener.player == player || permission(player, net_id) != model::Floor::kGranted) return false;
    if (std::ranges::count(listener.blocked_players, player) > 0) return false;
    if (listener.monitor) return true;
    const model::Session& talker = sessions.at(player);
    const model::Net& net = nets.at(net_id);
    const std::set<std::string> own = audiences(listener, net);
    if (std::ranges::none_of(audiences(talker, net),
                             [&](const std::string& key) { return own.contains(key); }))
      return false;
    return net.kind != model::NetKind::kProximity ||
           (*talker.coordinates - *listener.coordinates).length_squared() <= net.range_m * net.range_m;
  }
};

}  // namespace wilco::testing
