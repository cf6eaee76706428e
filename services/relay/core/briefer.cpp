#include "services/relay/core/briefer.h"

#include <utility>

#include "libs/wire/codec.h"

namespace wilco::relay {
namespace {

wire::Briefing describe_room(const routing::Router& router, const routing::Member& member, Time now) {
  wire::Briefing briefing{member.session.player, member.session.callsign, router.voice_enabled(),
                          member.is_muted(now)};
  briefing.team = member.session.team;
  model::NetTable shown;
  for (const model::Net& net : router.roster().catalog().nets()) {
    const model::Floor permission = router.roster().permission(member, net);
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

}  // namespace

std::optional<wire::Briefing> Briefer::next(const routing::Router& router, const routing::Member& member,
                                            Time now) {
  is_put_off_ = is_in_flight_;
  if (is_put_off_) return std::nullopt;
  const routing::NetCatalog& catalog = router.roster().catalog();
  wire::Briefing briefing = describe_room(router, member, now);
  if (!keeps_net_choice_) {
    pin_first_key(briefing.nets, catalog.default_net());
    pin_second_key(briefing.nets);
  }
  const std::size_t hash = std::hash<std::string_view>{}(as_text(wire::encode(briefing)));
  if (std::exchange(sent_hash_, hash) == hash) return std::nullopt;
  said_muted_ = briefing.muted;
  is_in_flight_ = true;
  sent_ = {member.team, catalog.kinds()};
  // The first is all that the client can know, whether or not its acknowledgement comes.
  if (!known_.kinds) {
    known_ = sent_;
    known_since_ = now;
  }
  return briefing;
}

// With its net gone the briefing has no default, and the key is refused until the player chooses one.
void Briefer::pin_first_key(std::vector<wire::NetInfo>& nets, const model::Net* table_default) {
  // It may have been on a private default net, and been taken off it, before it came here.
  if (std::exchange(was_briefed_elsewhere_, false) && table_default != nullptr)
    first_key_ = {.id = table_default->id, .kind = model::NetKind::kPrivate};

  const auto offered = std::ranges::find(nets, true, &wire::NetInfo::is_default);
  if (offered != nets.end() && (first_key_.id.empty() || adds_no_listeners(first_key_, *offered)))
    first_key_ = *offered;
  for (wire::NetInfo& net : nets) {
    net.is_default = net.id == first_key_.id;
    if (net.is_default) first_key_ = net;
  }
}

// Its net is listed ahead of other flight nets, and stays listed when it is gone, so that the key is refused.
void Briefer::pin_second_key(std::vector<wire::NetInfo>& nets) {
  const auto first = std::ranges::find(nets, model::NetKind::kFlight, &wire::NetInfo::kind);
  if (first == nets.end()) return;
  const auto own = std::ranges::find(nets, second_key_.id, &wire::NetInfo::id);
  if (own == nets.end() && !second_key_.id.empty()) {
    second_key_.is_default = second_key_.can_transmit = false;
    nets.insert(first, second_key_);
    return;
  }
  if (own != nets.end() && own->kind == model::NetKind::kFlight) std::rotate(first, own, std::next(own));
  second_key_ = *first;
}

void Briefer::on_new_connection() {
  sent_hash_.reset();
  is_in_flight_ = is_put_off_ = false;
}

bool Briefer::on_acknowledged(Time now) {
  if (std::exchange(is_in_flight_, false) && sent_ != known_) {
    known_before_ = std::exchange(known_, sent_);
    known_since_ = now;
  }
  return is_put_off_;
}

routing::Intent Briefer::intent_of(const routing::Member& member, model::NetKey net, Time key_down_at) const {
  const Knowledge& then = key_down_at >= known_since_ ? known_ : known_before_;
  routing::Intent intent{net, then.team};
  // The key may have gone down on another relay, before this one had told the client anything.
  if (intent.team == routing::NameHash{} && key_down_at < member.team_changed_at)
    intent.team = member.former_team;
  if (then.kinds && then.kinds->contains(net)) intent.kind = then.kinds->at(net);
  return intent;
}

}  // namespace wilco::relay
