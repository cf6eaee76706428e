#include <gmock/gmock.h>

#include "tests/sim/world/stage.h"

namespace wilco::sim {
namespace {

struct Mishap {
  const char* net;
  model::Floor floor;
  void (*befall)(model::Session&);
};

constexpr std::array kMishaps{
    Mishap{"team", model::Floor::kNotMember, [](model::Session& session) { session.team.clear(); }},
    Mishap{"proximity", model::Floor::kNotMember,
           [](model::Session& session) { session.has_position = false; }},
    Mishap{"team", model::Floor::kMuted,
           [](model::Session& session) { session.muted_for = model::kUntilLifted; }},
    Mishap{"team", model::Floor::kNotAllowed,
           [](model::Session& session) { session.transmit_nets.emplace(); }},
};

TEST(Moderation, ATransmissionEndsWhereItsRightDoesAndTheNextPressWorks) {
  for (const Mishap& mishap : kMishaps) {
    Stage stage;
    Client& talker = stage.enter({.player = "talker", .team = "blue", .coordinates = model::Vec3{}});
    Client& mate = stage.enter({.player = "mate", .team = "blue", .coordinates = model::Vec3{}});
    stage.connect_all();
    const model::Session alive = stage.sessions.at("talker");
    talker.key_down(mishap.net, 200);
    stage.world.run_for(1s);
    stage.change("talker", mishap.befall);
    const Time changed = stage.world.now();
    stage.world.run_for(4s);
    ASSERT_EQ(mate.heard.size(), 1);
    EXPECT_TRUE(is_whole(mate.heard[0], 50));
    EXPECT_EQ(mate.heard[0].ended_at, changed + kWired.delay);
    EXPECT_EQ(talker.floors, (std::vector{model::Floor::kGranted, mishap.floor}));

    stage.change("talker", [&](model::Session& session) { session = alive; });
    talker.key_down(mishap.net, 10);
    stage.world.run_for(1s);
    EXPECT_TRUE(is_whole(mate.heard.at(1), 10));
  }
}

TEST(Moderation, RefusedKeysTakeNoSlotAndTheMutedStillHear) {
  model::NetTable nets = model::default_nets();
  nets[0].max_talkers = 1;
  Stage stage(1, nets);
  Client& muted = stage.enter({.player = "muted", .team = "blue", .muted_for = model::kUntilLifted});
  Client& outsider = stage.enter({.player = "outsider"});
  Client& talker = stage.enter_blue("talker");
  stage.connect_all();
  muted.key_down("team");
  outsider.key_down("team");
  stage.world.run_for(1s);
  talker.key_down("team", 20);
  stage.world.run_for(1s);
  EXPECT_TRUE(is_whole(muted.heard.at(0), 20));
  EXPECT_TRUE(talker.heard.empty());
}

TEST(Moderation, NoHeldFrameLeavesAfterTheChangeIsApplied) {
  Stage stage;
  Client& first = stage.enter_blue("first");
  Client& second = stage.enter_blue("second");
  stage.enter_blue("mate");
  stage.connect_all();
  first.key_down("team");
  stage.world.run_for(8ms);
  second.key_down("team");
  stage.world.run_for(1s + 4ms);  // The first's frame is at the relay, waiting for the second's.
  const relay::Counters& counters = stage.a.counters();
  const std::int64_t before = counters.frames_out.get();
  stage.update({.voice_enabled = false});
  EXPECT_EQ(counters.frames_out.get(), before + 1);
  stage.world.run_for(1s);
  EXPECT_EQ(counters.frames_out.get(), before + 1);
  EXPECT_FALSE(first.briefing->voice_enabled);
}

TEST(Moderation, ATimedMuteExpiresWithoutControl) {
  Stage stage;
  Client& talker = stage.enter({.player = "talker", .team = "blue", .muted_for = 3s});
  Client& mate = stage.enter_blue("mate");
  stage.connect_all();
  EXPECT_TRUE(talker.briefing->muted);
  stage.a.set_control_lost(true);
  talker.key_down("team");
  stage.world.run_for(2900ms);
  EXPECT_TRUE(mate.heard.empty());
  stage.world.run_for(1200ms);
  EXPECT_GT(mate.frames_heard(), 50);
  EXPECT_FALSE(talker.briefing->muted);
}

TEST(Moderation, MutesAndBlocksHoldThroughReconnectionAndAMove) {
  Stage stage;
  Client& muted = stage.enter({.player = "muted", .team = "blue", .muted_for = model::kUntilLifted});
  Client& blocked = stage.enter_blue("blocked");
  Client& mate = stage.enter({.player = "mate", .team = "blue", .blocked_players = {"blocked"}});
  muted.key_down("team");
  blocked.key_down("team");
  stage.world.run_for(1s);
  stage.a.unreachable = true;
  stage.world.run_for(20s);
  stage.a.unreachable = false;
  stage.connect_all();
  stage.move_room(stage.b);
  stage.world.run_for(5s);
  EXPECT_EQ(mate.relays_joined, (std::vector<std::string>{"a", "a", "b"}));
  EXPECT_TRUE(mate.heard.empty());
  stage.change("muted", [](model::Session& session) { session.muted_for = {}; });
  stage.world.run_for(100ms);
  EXPECT_EQ(mate.heard.at(0).player, "muted");
}

}  // namespace
}  // namespace wilco::sim
