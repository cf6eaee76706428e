#include <gtest/gtest.h>

#include "tests/sim/world/stage.h"

namespace wilco::sim {
namespace {

// Two teammates, both talking.
struct Conversation : ::testing::Test {
  Conversation() {
    stage.connect_all();
    left.key_down("team");
    right.key_down("team");
    stage.world.run_for(500ms);
  }
  bool both_hear_within(Duration limit) {
    const Time since = stage.world.now() + 50ms;
    return stage.world.run_until(
        [&] { return left.heard.back().last_frame_at > since && right.heard.back().last_frame_at > since; },
        limit);
  }

  Stage stage;
  Client& left = stage.enter_blue("left");
  Client& right = stage.enter_blue("right");
};

TEST_F(Conversation, SurvivesTwentyNewPortsAndANewNetwork) {
  for (int i = 0; i < 20; ++i) {
    left.rebind();
    ASSERT_TRUE(both_hear_within(100ms));
  }
  left.change_network();
  ASSERT_TRUE(both_hear_within(900ms));
  EXPECT_EQ(stage.a.counters().path_changes.get(), 21);
  EXPECT_EQ(stage.a.counters().hellos[static_cast<int>(relay::HelloResult::kWelcomed)].get(), 2);
  EXPECT_EQ(left.heard.size() + right.heard.size(), 2);
}

TEST_F(Conversation, AListenerAloneNoticesANewPort) {
  left.key_up();
  stage.world.run_for(200ms);
  left.rebind();
  const Time since = stage.world.now();
  EXPECT_TRUE(stage.world.run_until([&] { return left.heard.back().last_frame_at > since + 50ms; }, 400ms));
}

TEST_F(Conversation, GoesOverToTcpAndComesBack) {
  left.udp_blocked = true;
  ASSERT_TRUE(both_hear_within(2500ms));
  stage.world.run_for(20s);
  EXPECT_TRUE(left.uses_tcp());
  left.udp_blocked = false;
  const std::size_t before = left.frames_heard();
  stage.world.run_for(10s);
  EXPECT_FALSE(left.uses_tcp());
  EXPECT_NEAR(left.frames_heard() - before, 500, 1);
  EXPECT_EQ(left.relays_joined.size(), 1);
}

TEST_F(Conversation, CanBeJoinedWithUdpBlocked) {
  Client& third = stage.enter_blue("third");
  third.udp_blocked = true;
  EXPECT_TRUE(stage.world.run_until([&] { return third.heard.size() == 2; }, 1200ms));
}

TEST_F(Conversation, CatchingUpAfterAStallIsNotLimitedButADoubleRateIs) {
  for (int i = 0; i < 3; ++i) {
    left.up.stalled_until = stage.world.now() + 300ms;
    stage.world.run_for(5s);
  }
  EXPECT_EQ(stage.a.counters().dropped(relay::Drop::kRateLimited), 0);
  left.tick_length = model::kTick / 2;
  const std::size_t before = right.frames_heard();
  stage.world.run_for(10s);
  EXPECT_NEAR(right.frames_heard() - before, 520 + 20, 5);
}

TEST(BadNetworks, ThirtyMinutesAtFifteenPercentLossNeverDisconnect) {
  Stage stage;
  Client& idle = stage.enter({.player = "idle"}, kLossy);
  Client& talker = stage.enter_blue("talker", kLossy);
  Client& mate = stage.enter_blue("mate", kLossy);
  stage.connect_all();
  for (int i = 0; i < 180; ++i) {
    talker.key_down("team", 100);
    stage.world.run_for(10s);
  }
  for (const Client* client : {&idle, &talker, &mate}) {
    EXPECT_EQ(client->reconnections, 0);
    EXPECT_EQ(client->relays_joined.size(), 1);
  }
  EXPECT_EQ(mate.heard.size(), 180);
}

}  // namespace
}  // namespace wilco::sim
