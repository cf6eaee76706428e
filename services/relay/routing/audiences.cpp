// Who hears a transmission that has the floor.

#include <algorithm>
#include <cmath>
#include <utility>

#include "services/relay/routing/room.h"

namespace wilco::routing {
namespace {

// A newcomer displaces a talker on a proximity net only from this share of the distance, or less, so that two
// at about the same distance do not take turns.
constexpr double kNearerBy = 0.85;

bool wants(const Member& listener, const Transmission& transmission) {
  const std::string& player = transmission.talker->session.player;
  return listener.interests &&
         !std::ranges::binary_search(listener.interests->nets_off, transmission.net_key) &&
         !std::ranges::binary_search(listener.interests->blocked_players, player) &&
         !std::ranges::binary_search(listener.session.blocked_players, player);
}

// The greater, the sooner it is dropped. A position may have been cleared since its audience was built.
std::pair<std::int64_t, double> weakness(const Member& listener, const Transmission& transmission) {
  const model::Session& talker = transmission.talker->session;
  const double squared =
      talker.coordinates ? (*talker.coordinates - *listener.session.coordinates).length_squared() : HUGE_VAL;
  return {-std::int64_t{talker.priority}, squared};
}

}  // namespace

void Room::move(Member& member, const model::Vec3& coordinates) {
  roster_.move(member, coordinates);
  ++moves_;
}

void Room::listen(Member& member, Interests interests) {
  std::ranges::sort(interests.nets_off);
  std::ranges::sort(interests.blocked_players);
  member.interests = std::move(interests);
  ++version_;
}

void Room::stop_listening(Member& member) {
  member.interests.reset();
  member.hearings.clear();
  ++version_;
}

std::uint64_t Room::version_for(const Transmission& transmission) const {
  return transmission.net->kind == model::NetKind::kProximity ? version_ + moves_ : version_;
}

bool Room::prepare(Transmission& transmission, Time now) {
  if (transmission.floor != model::Floor::kGranted || transmission.net == nullptr) return false;
  if (transmission.audience_version == version_for(transmission)) return true;
  // A late frame is not worth the question of who may still hear it.
  if (transmission.over) return false;
  rebuild_audience(transmission, now);
  return true;
}

void Room::rebuild_audience(Transmission& transmission, Time now) {
  old_audience_.swap(transmission.audience);
  transmission.audience.clear();
  const std::uint64_t mark = ++last_mark_;
  transmission.talker->mark = mark;
  const auto add = [&](Member& listener) {
    if (listener.mark == mark || !wants(listener, transmission)) return;
    listener.mark = mark;
    transmission.audience.push_back(&listener);
  };
  roster_.for_each_audience(*transmission.talker, *transmission.net, [&](GroupId group, const auto& each) {
    if (std::ranges::find(transmission.claims, group, &Claim::group)->held) each(add);
  });
  for (Member* monitor : roster_.monitors()) add(*monitor);

  for (Member* listener : old_audience_) {
    if (listener->mark != mark) end_hearing(*listener, transmission, now);
  }
  transmission.audience_version = version_for(transmission);
}

void Room::end_hearing(Member& listener, const Transmission& transmission, Time now) {
  const Hearing* hearing = listener.find_hearing(transmission);
  if (hearing == nullptr) return;
  if (!transmission.over) observer_.on_hearing_ended(listener, *hearing, now);
  listener.hearings.erase(listener.hearings.begin() + (hearing - listener.hearings.data()));
}

Hearing* Room::hearing_for(Member& listener, Transmission& transmission, Time now) {
  if (transmission.over) return listener.find_hearing(transmission);
  if (is_capped_per_listener(transmission) && !listener.session.monitor &&
      !is_among_nearest(listener, transmission, listener.find_hearing(transmission) != nullptr, now)) {
    return nullptr;
  }
  Hearing* hearing = listener.find_hearing(transmission);
  return hearing != nullptr ? hearing : &listener.hearings.emplace_back(Hearing{&transmission});
}

// Makes room for it among the listener's talkers on this net, if it deserves a place.
bool Room::is_among_nearest(Member& listener, Transmission& transmission, bool is_heard, Time now) {
  const auto is_rival = [&](const Hearing& other) {
    return other.transmission != &transmission && other.transmission->net_key == transmission.net_key &&
           !other.transmission->over;
  };
  while (std::cmp_greater_equal(std::ranges::count_if(listener.hearings, is_rival),
                                transmission.net->max_talkers)) {
    auto own = weakness(listener, transmission);
    if (!is_heard) own.second /= kNearerBy * kNearerBy;
    auto worst = own;
    Transmission* loser = &transmission;
    for (const Hearing& other : listener.hearings) {
      if (!is_rival(other) || weakness(listener, *other.transmission) <= worst) continue;
      loser = other.transmission;
      worst = weakness(listener, *loser);
    }
    end_hearing(listener, *loser, now);
    if (loser == &transmission) return false;
  }
  return true;
}

}  // namespace wilco::routing
