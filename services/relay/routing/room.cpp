// Who has the floor. audiences.cpp has who hears them.

#include "services/relay/routing/room.h"

#include <algorithm>
#include <utility>

namespace wilco::routing {
namespace {

using namespace std::chrono_literals;

constexpr Duration kTalkerTimeout = 750ms;
constexpr Duration kLingerWhenOver = 200ms;

}  // namespace

Room::Room(Observer& observer, std::pmr::memory_resource* memory)
    : observer_(observer),
      memory_(memory),
      roster_(memory),
      transmissions_(memory),
      slots_(memory),
      unbalanced_(memory),
      changed_(memory),
      old_audience_(memory) {}

void Room::drop_claims(Transmission& transmission, auto&& should_drop) {
  std::erase_if(transmission.claims, [&](const Claim& claim) {
    if (!should_drop(claim)) return false;
    const SlotsKey key{transmission.net_key, claim.group};
    slots_.at(key).leave(transmission);
    unbalanced_.push_back(key);
    return true;
  });
}

void Room::remove(const std::vector<Member*>& members, Time now) {
  if (members.empty()) return;
  const std::uint64_t leaving = ++last_mark_;
  for (Member* member : members) member->mark = leaving;
  transmissions_.remove_if([&](Transmission& transmission) {
    std::erase_if(transmission.audience, [&](const Member* listener) { return listener->mark == leaving; });
    if (transmission.talker->mark != leaving) return false;
    retire(transmission, now);
    return true;
  });
  for (Member* member : members) roster_.remove(*member);
}

void Room::settle(Time now) {
  ++version_;
  for (Transmission& transmission : transmissions_) {
    transmission.net = roster_.find_net(transmission.net_key);
    if (!transmission.over) update_claims(transmission, now);
  }
  for (const auto& [key, slots] : slots_) unbalanced_.push_back(key);
  rebalance(now);
}

Transmission& Room::key(Member& member, model::TransmissionId id, model::NetKey net, bool incumbent,
                        Time now) {
  if (member.latest != nullptr) release(*member.latest, now);
  Transmission& transmission = transmissions_.emplace_back(member, id, net, memory_);
  transmission.net = roster_.find_net(net);
  transmission.incumbent = incumbent;
  transmission.heard_at = now;
  member.previous = std::exchange(member.latest, &transmission);
  update_claims(transmission, now);
  rebalance(now);
  return transmission;
}

void Room::release(Transmission& transmission, Time now) {
  if (transmission.over) return;
  transmission.over = true;
  transmission.heard_at = now;
  transmission.due_at = kNever;
  for (Member* listener : transmission.audience) {
    if (const Hearing* hearing = listener->find_hearing(transmission))
      observer_.on_hearing_ended(*listener, *hearing, now);
  }
  if (transmission.floor == model::Floor::kGranted) observer_.on_air_changed(transmission, false);
  drop_claims(transmission, [](const Claim&) { return true; });
  rebalance(now);
}

void Room::cut(Member& member, Time now) {
  if (member.latest == nullptr || member.latest->over) return;
  const Transmission* const gone = member.latest;
  retire(*member.latest, now);
  transmissions_.remove_if([&](const Transmission& transmission) { return &transmission == gone; });
  rebalance(now);
}

// Leaves nothing pointing at it.
void Room::retire(Transmission& transmission, Time now) {
  drop_claims(transmission, [](const Claim&) { return true; });
  set_floor(transmission, model::Floor::kUnknown, now);
  Member& talker = *transmission.talker;
  if (talker.latest == &transmission) talker.latest = nullptr;
  if (talker.previous == &transmission) talker.previous = nullptr;
}

void Room::poll(Time now) {
  transmissions_.remove_if([&](Transmission& transmission) {
    if (now - transmission.heard_at >= (transmission.over ? kLingerWhenOver : kTalkerTimeout)) {
      retire(transmission, now);
      return true;
    }
    if (!transmission.over && transmission.floor == model::Floor::kMuted &&
        !transmission.talker->is_muted(now)) {
      update_claims(transmission, now);
    }
    return false;
  });
  for (const auto& [key, slots] : slots_) unbalanced_.push_back(key);
  rebalance(now);
}

// kGranted if nothing but a lack of slots stands in its way.
model::Floor Room::refusal(const Transmission& transmission, Time now) const {
  if (!voice_enabled_) return model::Floor::kVoiceOff;
  if (transmission.talker->is_muted(now)) return model::Floor::kMuted;
  if (transmission.net == nullptr) return model::Floor::kNotMember;
  return roster_.permission(*transmission.talker, *transmission.net);
}

// Queues it for the audiences that it has now, and for no others. rebalance() then settles its floor.
void Room::update_claims(Transmission& transmission, Time now) {
  if (const model::Floor floor = refusal(transmission, now); floor != model::Floor::kGranted) {
    drop_claims(transmission, [](const Claim&) { return true; });
    set_floor(transmission, floor, now);
    return;
  }
  std::pmr::vector<GroupId> groups(memory_);
  roster_.for_each_audience(*transmission.talker, *transmission.net,
                            [&](GroupId group, const auto& /*each*/) { groups.push_back(group); });
  drop_claims(transmission, [&](const Claim& claim) { return std::ranges::count(groups, claim.group) == 0; });
  for (const GroupId group : groups) {
    if (std::ranges::count(transmission.claims, group, &Claim::group) > 0) continue;
    transmission.claims.push_back({group});
    slots_[unbalanced_.emplace_back(transmission.net_key, group)].enter(transmission);
  }
  changed_.push_back(&transmission);
}

void Room::rebalance(Time now) {
  for (const SlotsKey& key : unbalanced_) {
    const auto slots = slots_.find(key);
    if (slots == slots_.end()) continue;
    if (slots->second.empty()) {
      slots_.erase(slots);
    } else {
      slots->second.rebalance(*roster_.find_net(key.first), now, changed_);
    }
  }
  unbalanced_.clear();

  for (Transmission* transmission : changed_) {
    for (Claim& claim : transmission->claims) {
      claim.held = slots_.at({transmission->net_key, claim.group}).is_held_by(*transmission);
    }
    const bool holds_any = std::ranges::any_of(transmission->claims, &Claim::held);
    transmission->incumbent = transmission->incumbent && holds_any;
    transmission->audience_version = 0;
    set_floor(*transmission, holds_any ? model::Floor::kGranted : model::Floor::kBusy, now);
  }
  changed_.clear();
}

void Room::set_floor(Transmission& transmission, model::Floor floor, Time now) {
  const bool was_on_air = std::exchange(transmission.floor, floor) == model::Floor::kGranted;
  const bool is_on_air = floor == model::Floor::kGranted;
  if (was_on_air == is_on_air) return;
  if (!transmission.over) observer_.on_air_changed(transmission, is_on_air);
  for (Member* listener : transmission.audience) end_hearing(*listener, transmission, now);
  transmission.audience.clear();
}

}  // namespace wilco::routing
