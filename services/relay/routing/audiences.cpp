#include "services/relay/routing/audiences.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "libs/model/limits.h"

namespace wilco::routing {
namespace {

// A newcomer displaces a talker on a proximity net only from this share of the distance, or less, so that two
// at about the same distance do not take turns.
constexpr double kNearerBy = 0.85;
// A room's proximity scans take at most one step in this time, which is a few percent of a core.
constexpr Duration kTimeForEachStep = std::chrono::nanoseconds(250);

bool is_proximity(const Transmission& transmission) {
  return transmission.net->kind == model::NetKind::kProximity;
}

double distance_squared(const Member& listener, const Transmission& transmission) {
  const auto& from = transmission.talker->session.coordinates;
  const auto& to = listener.session.coordinates;
  return from && to ? (*from - *to).length_squared() : HUGE_VAL;
}

// Every rule that concerns one listener and one talker, but for groups and slots.
bool may_hear(const Member& listener, const Transmission& transmission) {
  const double range = transmission.net->range_m;
  if (is_proximity(transmission) && !listener.session.monitor &&
      distance_squared(listener, transmission) > range * range) {
    return false;
  }
  const NameHash talker = transmission.talker->player;
  return listener.interests &&
         !std::ranges::binary_search(listener.interests->nets_off, transmission.net_key) &&
         !listener.interests->blocked.contains(talker) && !listener.blocked.contains(talker);
}

bool hears(const Member& listener, const Transmission& transmission) {
  return std::ranges::find(listener.hearing, &transmission) != listener.hearing.end();
}

// The greater, the sooner it is dropped.
std::pair<std::int64_t, double> weakness(const Member& listener, const Transmission& transmission) {
  return {-std::int64_t{transmission.talker->session.priority}, distance_squared(listener, transmission)};
}

}  // namespace

void Audiences::on_floor_changed(Transmission& transmission, bool was_on_air, Time now) {
  transmission.scanned_version = 0;
  if (was_on_air == transmission.is_on_air()) return;
  on_air_ = was_on_air ? on_air_ - 1 : on_air_ + 1;
  if (!transmission.audience.empty()) ++proximity_changes_;
  for (Member* listener : transmission.audience) erase_hearing(*listener, transmission);
  transmission.audience.clear();
  transmission.scan_not_before = {};
  events_.on_air_changed(transmission.talker->index, !was_on_air, now);
}

void Audiences::listen(Member& member, Interests interests) {
  std::ranges::sort(interests.nets_off);
  member.interests = std::move(interests);
  on_rules_changed();
}

void Audiences::forget_hearings(Member& member) {
  member.hearing.clear();
  on_rules_changed();
}

void Audiences::stop_listening(Member& member) {
  member.interests.reset();
  forget_hearings(member);
}

void Audiences::update(Transmission& transmission, Time now) {
  if (is_proximity(transmission)) return update_proximity(transmission, now);
  if (std::exchange(transmission.scanned_version, rule_changes_) != rule_changes_) scan(transmission, now);
}

void Audiences::update_proximity(Transmission& transmission, Time now) {
  const std::uint64_t version = rule_changes_ + proximity_changes_;
  if (transmission.scanned_version == version) return;
  const bool is_pruned = std::exchange(transmission.pruned_version, version) == version;
  if (now < transmission.scan_not_before) {
    if (!is_pruned) prune(transmission, now);
    return;
  }
  const std::uint64_t before = steps_;
  scan(transmission, now);
  transmission.scanned_version = version;
  // Each talker on the air has an equal share of the room's time. A wait of under a frame is none.
  const Duration wait = kTimeForEachStep * static_cast<std::int64_t>((steps_ - before) * on_air_);
  if (wait >= model::kTick) transmission.scan_not_before = now + wait;
}

void Audiences::scan(Transmission& transmission, Time now) {
  old_audience_.swap(transmission.audience);
  transmission.audience.clear();
  const std::uint64_t mark = ++last_mark_;
  transmission.talker->mark = mark;
  const auto add = [&](Member& listener) {
    ++steps_;
    if (listener.mark == mark || !may_hear(listener, transmission) || !admit(listener, transmission, now))
      return;
    listener.mark = mark;
    transmission.audience.push_back(&listener);
  };
  roster_.for_each_group(*transmission.talker, *transmission.net, [&](GroupId group, const auto& each) {
    if (std::ranges::lower_bound(transmission.claims, group, {}, &Claim::group)->held) each(add);
  });
  for (Member* monitor : roster_.monitors()) add(*monitor);

  for (Member* listener : old_audience_) {
    if (listener->mark == mark || !hears(*listener, transmission)) continue;
    end_hearing(*listener, transmission, now);
    ++proximity_changes_;
  }
}

void Audiences::prune(Transmission& transmission, Time now) {
  steps_ += transmission.audience.size();
  std::erase_if(transmission.audience, [&](Member* listener) {
    if (!hears(*listener, transmission)) return true;
    if (may_hear(*listener, transmission)) return false;
    end_hearing(*listener, transmission, now);
    ++proximity_changes_;
    return true;
  });
}

// Whether the listener has a place for it, which it then hears.
bool Audiences::admit(Member& listener, Transmission& transmission, Time now) {
  const bool is_heard = hears(listener, transmission);
  const bool is_capped =
      is_proximity(transmission) && transmission.net->max_talkers != 0 && !listener.session.monitor;
  steps_ += listener.hearing.size() / (is_capped ? 1 : 16);
  if (is_capped && !is_among_nearest(listener, transmission, is_heard, now)) return false;
  if (is_heard) return true;
  if (listener.hearing.size() == kMaxHeardAtOnce) return false;
  listener.hearing.push_back(&transmission);
  events_.on_hearing_started(transmission.talker->index, listener.index);
  return true;
}

// Makes room for it among the listener's talkers on this net, if it deserves a place.
bool Audiences::is_among_nearest(Member& listener, Transmission& transmission, bool is_heard, Time now) {
  const auto is_rival = [&](const Transmission* other) {
    return other != &transmission && other->net_key == transmission.net_key;
  };
  while (std::cmp_greater_equal(std::ranges::count_if(listener.hearing, is_rival),
                                transmission.net->max_talkers)) {
    auto worst = weakness(listener, transmission);
    if (!is_heard) worst.second /= kNearerBy * kNearerBy;
    const Transmission* loser = &transmission;
    for (const Transmission* other : listener.hearing) {
      if (!is_rival(other) || weakness(listener, *other) <= worst) continue;
      loser = other;
      worst = weakness(listener, *loser);
    }
    end_hearing(listener, *loser, now);
    if (loser == &transmission) return false;
  }
  return true;
}

bool Audiences::erase_hearing(Member& listener, const Transmission& transmission) {
  const bool was_full = listener.hearing.size() == kMaxHeardAtOnce;
  steps_ += 1 + listener.hearing.size() / 16;
  if (std::erase(listener.hearing, &transmission) == 0) return false;
  if (was_full) on_rules_changed();
  return true;
}

void Audiences::end_hearing(Member& listener, const Transmission& transmission, Time now) {
  if (erase_hearing(listener, transmission))
    events_.on_hearing_ended(transmission.talker->index, listener.index, now);
}

}  // namespace wilco::routing
