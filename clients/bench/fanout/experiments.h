#pragma once

#include <map>

#include "clients/bench/common/report.h"
#include "clients/bench/fanout/trial.h"
#include "clients/bench/fanout/wilco_side.h"

namespace wilco::bench {

// Both sides at one size, in turn, `rounds` times. `peer` may be null.
Report measure_cost(WilcoSide& wilco, Side* peer, const TrialPlan& plan, std::uint32_t size, int rounds);

Trial try_size(Side& side, TrialPlan plan, std::uint32_t size);

struct Capacity {
  std::uint32_t size = 0;  // The largest that was carried.
  bool generator_limited = false;
  std::map<std::uint32_t, Trial> trials;
};

// Searches from `size` to within 5%, and no higher than `largest`.
Capacity find_capacity(Side& side, const TrialPlan& plan, std::uint32_t size, std::uint32_t largest);
Report to_report(const Capacity& capacity);
Report to_report(const Trial& trial);

// Offers twice the capacity, then takes the excess away.
Report measure_overload(WilcoSide& wilco, const TrialPlan& plan, const Capacity& capacity);

// The rooms that are there, while the relay is sent junk.
Report measure_flood(WilcoSide& wilco, const TrialPlan& plan, std::uint32_t packets_per_second);

// What connected, silent clients cost, and what a rush of arrivals does to those who are talking.
Report measure_sessions(const Site& site, std::uint32_t idle_clients, std::uint32_t joining_clients,
                        std::uint64_t seed);

}  // namespace wilco::bench
