#include "services/relay/routing/floor_control.h"

#include <algorithm>
#include <utility>

#include "libs/model/check.h"

namespace wilco::routing {
namespace {

// A proximity net's cap is each listener's own, which Audiences keeps.
bool has_slots(const model::Net& net) {
  return net.max_talkers != 0 && net.kind != model::NetKind::kProximity;
}

// Words begun for one team, or on a net that not everyone hears, must not end up with another audience.
bool keeps_intent(Member& talker, const model::Net& net) {
  Intent& intent = talker.intent;
  if (!intent.kind) intent.kind = net.kind;
  if (intent.team == NameHash{}) intent.team = talker.team;
  using enum model::NetKind;
  if (intent.kind == kGlobal || intent.kind == kAtc) return true;
  return intent.kind == net.kind && (net.kind == kProximity || intent.team == talker.team);
}

}  // namespace

FloorControl::FloorControl(const Roster& roster, Observer& observer, std::pmr::memory_resource* memory)
    : roster_(roster),
      observer_(observer),
      memory_(memory),
      transmissions_(memory),
      queues_(memory),
      unbalanced_(memory),
      changed_(memory) {}

void FloorControl::drop_claims(Transmission& transmission, auto&& should_drop) {
  std::erase_if(transmission.claims, [&](const Claim& claim) {
    if (!should_drop(claim)) return false;
    if (claim.queued)
      queues_.at(unbalanced_.emplace_back(transmission.net_key, claim.group)).leave(transmission);
    return true;
  });
}

void FloorControl::request(Member& talker, const FloorRequest& request, Time now) {
  WILCO_CHECK(talker.transmission == nullptr, "a member has one transmission at a time");
  if (!request.resumes || talker.intent.net != request.intent.net) talker.intent = request.intent;
  Transmission& transmission =
      transmissions_.try_emplace(talker.index, talker, request.intent.net, memory_).first->second;
  talker.transmission = &transmission;
  transmission.incumbent = request.incumbent;
  update_claims(transmission, now);
  rebalance(now);
}

void FloorControl::release(Member& talker, Time now) {
  if (talker.transmission == nullptr) return;
  drop_claims(*talker.transmission, [](const Claim&) { return true; });
  set_floor(*talker.transmission, model::Floor::kUnknown, now);
  talker.transmission = nullptr;
  transmissions_.erase(talker.index);
}

void FloorControl::review_all(Time now) {
  for_each_transmission([&](Transmission& transmission) { update_claims(transmission, now); });
  rebalance_all(now);
}

void FloorControl::poll(Time now) {
  for_each_transmission([&](Transmission& transmission) {
    if (transmission.floor == model::Floor::kMuted && !transmission.talker->is_muted(now))
      update_claims(transmission, now);
  });
  rebalance_all(now);
}

// kGranted if nothing but a lack of slots stands in its way.
model::Floor FloorControl::refusal(Transmission& transmission, Time now) const {
  Member& talker = *transmission.talker;
  const bool is_as_meant = transmission.net != nullptr && keeps_intent(talker, *transmission.net);
  if (!voice_enabled_) return model::Floor::kVoiceOff;
  if (talker.is_muted(now)) return model::Floor::kMuted;
  return is_as_meant ? roster_.permission(talker, *transmission.net) : model::Floor::kNotMember;
}

// Queues it for the groups that it has now, and for no others. rebalance() then settles its floor.
void FloorControl::update_claims(Transmission& transmission, Time now) {
  transmission.net = roster_.find_net(transmission.net_key);
  if (const model::Floor floor = refusal(transmission, now); floor != model::Floor::kGranted) {
    drop_claims(transmission, [](const Claim&) { return true; });
    set_floor(transmission, floor, now);
    return;
  }
  std::pmr::vector<GroupId> groups(memory_);
  roster_.for_each_group(*transmission.talker, *transmission.net,
                         [&](GroupId group, const auto& /*each*/) { groups.push_back(group); });
  std::ranges::sort(groups);
  steps_ += groups.size();

  const bool queued = has_slots(*transmission.net);
  drop_claims(transmission, [&](const Claim& claim) {
    return claim.queued != queued || !std::ranges::binary_search(groups, claim.group);
  });
  for (const GroupId group : groups) {
    const auto place = std::ranges::lower_bound(transmission.claims, group, {}, &Claim::group);
    if (place != transmission.claims.end() && place->group == group) continue;
    transmission.claims.insert(place, {group, queued});
    if (queued) queues_[unbalanced_.emplace_back(transmission.net_key, group)].enter(transmission);
  }
  changed_.push_back(&transmission);
}

void FloorControl::rebalance_all(Time now) {
  unbalanced_.clear();
  for (const auto& [key, queue] : queues_) unbalanced_.push_back(key);
  rebalance(now);
}

void FloorControl::rebalance(Time now) {
  for (const QueueKey& key : unbalanced_) {
    const auto queue = queues_.find(key);
    if (queue == queues_.end()) continue;
    steps_ += queue->second.size();
    if (queue->second.size() == 0) {
      queues_.erase(queue);
      continue;
    }
    const model::Net* net = roster_.find_net(key.first);
    WILCO_CHECK(net != nullptr && has_slots(*net), "claims are reviewed after each change to the nets");
    queue->second.rebalance(*net, now, changed_);
  }
  unbalanced_.clear();

  for (Transmission* transmission : changed_) {
    for (Claim& claim : transmission->claims)
      claim.held =
          !claim.queued || queues_.at({transmission->net_key, claim.group}).is_held_by(*transmission);
    const bool holds_any = std::ranges::any_of(transmission->claims, &Claim::held);
    transmission->incumbent = transmission->incumbent && holds_any;
    set_floor(*transmission, holds_any ? model::Floor::kGranted : model::Floor::kBusy, now);
  }
  changed_.clear();
}

void FloorControl::set_floor(Transmission& transmission, model::Floor floor, Time now) {
  const bool was_on_air = transmission.is_on_air();
  transmission.floor = floor;
  observer_.on_floor_changed(transmission, was_on_air, now);
}

}  // namespace wilco::routing
