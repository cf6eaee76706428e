// Moves that go badly: slow movers, lost messages, relays that cannot be reached, a control that is unsure.

#include <gmock/gmock.h>

#include "tests/sim/world/stage.h"

namespace wilco::sim {
namespace {

using ::testing::ElementsAre;

struct Drain : ::testing::Test {
  static constexpr std::int64_t kFrames = 700;

  Drain() {
    stage.connect_all();
    talker.key_down("team", kFrames);
    stage.world.run_for(1s);
  }
  void keep_from_b(Client& client, Duration time) {
    client.cannot_reach = {stage.b.address()};
    stage.world.after(time, [&client] { client.cannot_reach = {}; });
  }
  void expect_nothing_lost() {
    stage.world.run_for(kFrames * model::kTick);
    ASSERT_EQ(listener.heard.size(), 1);
    EXPECT_EQ(listener.heard[0].ticks.size(), kFrames);
    EXPECT_TRUE(is_whole(listener.heard[0], kFrames));
  }

  Stage stage;
  Client& talker = stage.enter_blue("talker");
  Client& listener = stage.enter_blue("listener");
};

struct LateMover : Drain, ::testing::WithParamInterface<int> {};

TEST_P(LateMover, LosesNothingWhenTheTalkersDownlinkDrops) {
  talker.down.profile.loss = 1;
  stage.world.after(GetParam() * 1ms, [&] { talker.down.profile.loss = 0; });
  keep_from_b(listener, 3s + GetParam() * 1ms / 2);
  stage.move_room(stage.b);
  expect_nothing_lost();
  EXPECT_EQ(stage.a.counters().rooms.get(), 0);
}

INSTANTIATE_TEST_SUITE_P(ForMilliseconds, LateMover, ::testing::Values(700, 1100, 1600, 1700, 2500));

TEST_F(Drain, ATalkerWhoseDownlinkReturnsHasTheMoveWithinATick) {
  talker.down.profile.loss = 1;
  stage.move_room(stage.b);
  stage.world.run_for(1200ms);
  int sent = 0;
  stage.a.on_send = [&](const relay::Path& path, Bytes /*datagram*/) {
    sent += wire::Reader(path.bytes).read<std::uint32_t>() == talker.id() ? 1 : 0;
  };
  stage.world.run_for(20 * model::kTick);
  stage.a.on_send = nullptr;
  EXPECT_GE(sent, 20) << "a 0.2.0 client needs it before the new relay's briefing";
}

TEST_F(Drain, ATalkerWhoNeverHearsTheMoveStillTalksToTheOldRelay) {
  talker.cannot_hear = {stage.a.address()};
  keep_from_b(listener, 3s);
  stage.move_room(stage.b);
  expect_nothing_lost();
}

TEST_F(Drain, AListenerWhoTakesEightSecondsLosesNothing) {
  keep_from_b(listener, 8s);
  stage.move_room(stage.b);
  expect_nothing_lost();
  EXPECT_THAT(listener.relays_joined, ElementsAre("a", "b"));
}

// A restarted control gives a room a new epoch on the same worker, and a client that learns of it makes new
// keys.
TEST(NewKeys, LoseNoFrameThatWasWaitingInTheOldBundle) {
  for (Duration delay = 1ms; delay <= 8ms; delay += 1ms) {
    Stage stage;
    for (int i = 0; i < 4; ++i) stage.enter_blue("p" + std::to_string(i)).cannot_reach = {stage.b.address()};
    Client& listener = stage.enter_blue("listener", {.delay = delay});
    stage.connect_all();
    for (int i = 0; i < 4; ++i) {
      stage.clients[i].key_down("team", 150);
      stage.world.run_for(3ms);
    }
    stage.move_room(stage.a);
    stage.world.run_for(500ms);
    stage.a.set_control_lost(true);
    stage.world.run_for(4s);
    EXPECT_THAT(listener.relays_joined, ElementsAre("a", "a"));
    EXPECT_EQ(listener.frames_heard(), 600) << "on a link of " << delay / 1ms << " ms";
    EXPECT_EQ(listener.heard.size(), 4);
  }
}

struct Stranded : Drain, ::testing::WithParamInterface<std::pair<bool, bool>> {};

TEST_P(Stranded, IsReportedAndComesBackWithNothingLost) {
  Client& other = stage.enter({.player = "other", .team = "red"});
  Client& others_mate = stage.enter({.player = "others-mate", .team = "red"});
  stage.connect_all();
  if (GetParam().first) talker.cannot_reach = other.cannot_reach = {stage.b.address()};
  if (GetParam().second) listener.cannot_reach = others_mate.cannot_reach = {stage.b.address()};
  stage.move_room(stage.b);
  const Time began = stage.world.now();
  ASSERT_TRUE(stage.world.run_until([&] { return !stage.a.collect().stranded.empty(); }));
  EXPECT_NEAR((stage.world.now() - began) / 1ms, 4000, 50);

  stage.world.run_for(500ms);
  stage.move_room(stage.a);
  EXPECT_TRUE(stage.a.collect().stranded.empty());
  for (int press = 0; press < 20; ++press) {
    other.key_down("team", 3);
    stage.world.run_for(70ms);
  }
  expect_nothing_lost();
  EXPECT_EQ(others_mate.frames_heard(), 60);
  EXPECT_EQ(stage.a.counters().connections.get(), 4);
  EXPECT_EQ(stage.b.counters().rooms.get(), 0);
}

INSTANTIATE_TEST_SUITE_P(TalkerOrListener, Stranded,
                         ::testing::Values(std::pair{true, true}, std::pair{true, false},
                                           std::pair{false, true}));

TEST_F(Drain, IfControlNeverAnswersALiveClientHoldsItUpForFifteenSeconds) {
  listener.cannot_reach = {stage.b.address()};
  stage.move_room(stage.b);
  const Time began = stage.world.now();
  ASSERT_TRUE(stage.world.run_until([&] { return stage.a.counters().rooms.get() == 0; }, 20s));
  EXPECT_NEAR((stage.world.now() - began) / 1ms, 16'000, 100);
}

TEST_F(Drain, WithoutControlNobodyHoldsItUp) {
  listener.cannot_reach = {stage.b.address()};
  stage.move_room(stage.b);
  stage.a.set_control_lost(true);
  EXPECT_TRUE(stage.world.run_until([&] { return stage.a.counters().rooms.get() == 0; }, 3100ms));
}

TEST_F(Drain, ADrainWhileTheDatabaseIsDownLosesNothing) {
  for (Relay* relay : {&stage.a, &stage.b}) relay->set_control_lost(true);
  for (int beat = 0; beat < 30; ++beat) stage.world.after(beat * 500ms, [&] { stage.update({}); });
  stage.world.run_for(1s);
  stage.move_room(stage.b);
  expect_nothing_lost();
  EXPECT_THAT(listener.relays_joined, ElementsAre("a", "b"));
  EXPECT_EQ(stage.a.counters().rooms.get(), 0);
}

TEST_F(Drain, ARelayThatStoodStillForwardsNothingByItsOldRules) {
  stage.a.frozen_until = stage.world.now() + 8s;
  talker.cannot_reach = listener.cannot_reach = {stage.b.address()};
  stage.world.run_for(7s);
  const std::int64_t sent = stage.a.counters().frames_out.get();
  stage.world.run_for(1s);
  stage.move_room(stage.a);  // A feed that waited for it proves nothing.
  stage.world.run_for(1900ms);
  EXPECT_EQ(stage.a.counters().frames_out.get(), sent);
  stage.world.run_for(500ms);
  EXPECT_GT(stage.a.counters().frames_out.get(), sent) << "its clients found no newer placement";
}

TEST_F(Drain, ClientsProbeANewRelayAndStayWhereTheyAre) {
  stage.a.apply({.probe_addresses = {{stage.a.address(), stage.b.address()}}});
  stage.world.run_for(100ms);
  EXPECT_GT(stage.b.load().hellos, 0);
  EXPECT_THAT(stage.b.collect().redirected, ElementsAre("room"));
  EXPECT_TRUE(stage.b.collect().redirected.empty());

  stage.a.apply({.probe_addresses = std::vector<model::Address>{}});
  stage.world.run_for(500ms);
  const std::uint64_t hellos = stage.b.load().hellos;
  expect_nothing_lost();
  EXPECT_EQ(stage.b.load().hellos, hellos);
  EXPECT_THAT(listener.relays_joined, ElementsAre("a"));
}

TEST_F(Drain, AnUplinkThatStallsAndThenDeliversLosesNothing) {
  talker.up.stalled_until = stage.world.now() + 700ms;
  expect_nothing_lost();
}

}  // namespace
}  // namespace wilco::sim
