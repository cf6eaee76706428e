#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/sim/fleet/history.h"

namespace wilco::sim {
namespace {

std::uint64_t from_environment(const char* name, std::uint64_t usual) {
  const char* value = std::getenv(name);
  return value == nullptr ? usual : std::stoull(value);
}

TEST(Fleet, NeverDeliversOutsideTheLastAppliedWriteAndAlwaysRecovers) {
  const std::uint64_t first = from_environment("WILCO_SIM_SEED", 1);
  const std::uint64_t count = from_environment("WILCO_SIM_HISTORIES", 300);
  History::Totals totals;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const auto failure = History(seed, totals).run();
    EXPECT_FALSE(failure) << "WILCO_SIM_SEED=" << seed << "\n" << failure.value_or("");
  }
  fmt::print(
      "{} histories, {} with a shared name: {} faults, of which {} kept players from relays; "
      "{} writes applied, {} connections, {} frames checked\n",
      count, totals.shared_names, totals.faults, totals.hindrances, totals.writes_applied, totals.connections,
      totals.frames);
  EXPECT_GT(totals.frames, 100 * count);
  EXPECT_GT(totals.writes_applied, 5 * count);
}

}  // namespace
}  // namespace wilco::sim
