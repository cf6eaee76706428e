#pragma once

#include <vector>

#include "tests/support/seeded_random.h"

namespace wilco::sim {

using namespace std::chrono_literals;

struct LinkProfile {
  Duration delay = 10ms;
  Duration jitter{};  // Added at random to each datagram, which reorders them.
  double loss = 0;
  double mean_burst = 1;  // Datagrams lost in a row.
  double duplication = 0;
};

inline constexpr LinkProfile kWired{};
inline constexpr LinkProfile kReordering{.delay = 30ms, .jitter = 60ms, .duplication = 0.05};
inline constexpr LinkProfile kLossy{.delay = 30ms, .jitter = 10ms, .loss = 0.15, .mean_burst = 1.5};

// One direction of a client's link.
class BadLink {
 public:
  BadLink(const LinkProfile& profile, std::uint64_t seed) : profile(profile), random_(seed) {}

  // When each copy of a datagram arrives: none, one or two.
  std::vector<Time> arrivals(Time now) {
    const double recovery = 1 / profile.mean_burst;
    losing_ = profile.loss >= 1 ||
              random_.chance(losing_ ? 1 - recovery : recovery * profile.loss / (1 - profile.loss));
    std::vector<Time> times(losing_ ? 0 : random_.chance(profile.duplication) ? 2 : 1);
    for (Time& time : times)
      time = std::max(now, stalled_until) + profile.delay + random_.up_to(profile.jitter);
    return times;
  }

  LinkProfile profile;
  Time stalled_until{};

 private:
  testing::SeededRandom random_;
  bool losing_ = false;
};

}  // namespace wilco::sim
