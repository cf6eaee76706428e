#include "services/relay/core/briefing.h"

namespace wilco::relay {

wire::Briefing make_briefing(const routing::Room& room, const routing::Member& member, Time now) {
  wire::Briefing briefing{member.session.player, member.session.callsign, room.voice_enabled(),
                          member.is_muted(now)};
  briefing.team = member.session.team;
  model::NetTable shown;
  for (const model::Net& net : room.roster().nets()) {
    const model::Floor permission = room.roster().permission(member, net);
    const bool is_others = net.kind == model::NetKind::kPrivate && permission == model::Floor::kNotMember;
    if (is_others && !member.session.monitor) continue;
    shown.push_back({.kind = net.kind, .is_default = net.is_default});
    briefing.nets.push_back({net.id, net.name, net.kind, false, permission == model::Floor::kGranted,
                             net.positional, static_cast<float>(net.range_m), net.profile});
  }
  if (const model::Net* chosen = model::default_net(shown))
    briefing.nets[chosen - shown.data()].is_default = true;
  return briefing;
}

}  // namespace wilco::relay
