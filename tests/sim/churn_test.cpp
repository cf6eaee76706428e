#include <gtest/gtest.h>
#include <malloc.h>

#include "tests/sim/world/stage.h"

namespace wilco::sim {
namespace {

TEST(Churn, TenThousandPlayersWhoJoinTalkAndVanishLeaveNothingBehind) {
  Stage stage;
  Client& resident = stage.enter_blue("resident");
  stage.world.clients.reserve(20'000);
  const auto bytes_in_use_after = [&](int cycles) {
    for (int i = 0; i < cycles; ++i) {
      {
        Client visitor(stage.world, stage.admit({.player = "visitor", .team = "blue"}));
        stage.world.run_until([&] { return visitor.link().connected(); });
        visitor.key_down("team");
        stage.world.run_for(60ms);
      }
      // Some are left to time out, and the game removes the rest at once.
      stage.world.run_for(i % 100 == 0 ? 20s : 100ms);
      stage.end("visitor", model::CloseReason::kRemoved);
    }
    stage.world.run_for(20s);
    EXPECT_EQ(resident.heard.size(), cycles);
    resident.forget();
    stage.a.events = {};
    stage.a.events.shrink_to_fit();
    return static_cast<double>(mallinfo2().uordblks);
  };
  // By then the relay has as many ended sessions as it will ever remember.
  const double settled = bytes_in_use_after(2100);
  EXPECT_NEAR(bytes_in_use_after(10'000), settled, 50'000);
  const relay::Counters& counters = stage.a.counters();
  EXPECT_EQ(counters.sessions.get() + counters.connections.get(), 2);
  EXPECT_EQ(counters.talkers.get(), 0);
}

}  // namespace
}  // namespace wilco::sim
