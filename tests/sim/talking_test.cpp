#include <gmock/gmock.h>

#include "tests/sim/world/stage.h"

namespace wilco::sim {
namespace {

using model::Floor;
using ::testing::ElementsAre;

model::NetTable one_slot() {
  model::NetTable nets = model::default_nets();
  for (model::Net& net : nets) net.max_talkers = 1;
  return nets;
}

TEST(Talking, ATeammateHearsItAllAndNobodyElseAFrame) {
  Stage stage;
  Client& talker = stage.enter_blue("talker");
  Client& mate = stage.enter_blue("mate");
  Client& enemy = stage.enter({.player = "enemy", .team = "red"});
  Client& spectator = stage.enter({.player = "spectator"});
  stage.connect_all();
  talker.key_down("team", 50, "Fox two");
  stage.world.run_for(2s);
  ASSERT_EQ(mate.heard.size(), 1);
  EXPECT_TRUE(is_whole(mate.heard[0], 50));
  EXPECT_EQ(mate.heard[0].player, "talker");
  EXPECT_EQ(mate.heard[0].text, "Fox two");
  EXPECT_EQ(mate.heard[0].ended_at, mate.heard[0].last_frame_at);
  EXPECT_EQ(mate.heard[0].longest_delay, 2 * kWired.delay) << "a lone talker is never held";
  EXPECT_THAT(talker.floors, ElementsAre(Floor::kGranted));
  EXPECT_TRUE(talker.heard.empty() && enemy.heard.empty() && spectator.heard.empty());
}

TEST(Talking, EachTransmissionStartsAndEndsOnceAtFifteenPercentLoss) {
  Stage stage;
  Client& talker = stage.enter_blue("talker", kLossy);
  Client& mate = stage.enter_blue("mate", kLossy);
  stage.connect_all();
  for (int i = 0; i < 200; ++i) {
    talker.key_down("team", 50, std::to_string(i));
    stage.world.run_for(1500ms);
  }
  stage.world.run_for(2s);
  ASSERT_EQ(mate.heard.size(), 200);
  int prompt_ends = 0;
  for (int i = 0; i < 200; ++i) {
    EXPECT_EQ(mate.heard[i].text, std::to_string(i));
    EXPECT_EQ(mate.heard[i].ends, 1);
    prompt_ends += mate.heard[i].ended_at - mate.heard[i].last_frame_at < 150ms ? 1 : 0;
  }
  EXPECT_GE(prompt_ends, 185);
  EXPECT_NEAR(mate.frames_heard(), 200 * 50 * 0.85 * 0.85, 300);
  EXPECT_NEAR(talker.link().stats().listener_loss_percent, 28, 10);
}

TEST(Talking, ReorderedAndDoubledDatagramsGiveEachFrameOnce) {
  Stage stage;
  Client& talker = stage.enter_blue("talker", kReordering);
  Client& mate = stage.enter_blue("mate", kReordering);
  stage.connect_all();
  for (int i = 0; i < 50; ++i) {
    talker.key_down("team", 20);
    stage.world.run_for(460ms);
  }
  stage.world.run_for(2s);
  ASSERT_EQ(mate.heard.size(), 50);
  for (const Heard& heard : mate.heard) EXPECT_TRUE(is_whole(heard, 20));
}

TEST(Talking, SilenceIsMarkedAndKeepsTheSlot) {
  Stage stage(1, one_slot());
  Client& talker = stage.enter_blue("talker");
  Client& rival = stage.enter_blue("rival");
  stage.connect_all();
  talker.key_down("team", 300);
  stage.world.run_for(990ms);
  talker.silent = true;
  rival.key_down("team", 100);
  stage.world.run_for(4s);
  talker.silent = false;
  stage.world.run_for(2s);
  ASSERT_EQ(rival.heard.size(), 1);
  EXPECT_EQ(rival.heard[0].ticks.size(), 100);
  EXPECT_EQ(*rival.heard[0].quiet_ticks.begin(), 50);
  EXPECT_GE(rival.heard[0].quiet_ticks.size(), 190);
  EXPECT_THAT(rival.floors, ElementsAre(Floor::kBusy));
}

TEST(Talking, AWaiterGoesOnAirWhenTheTalkerEndsOrVanishes) {
  for (const bool vanishes : {false, true}) {
    Stage stage(1, one_slot());
    Client& first = stage.enter_blue("first");
    Client& second = stage.enter_blue("second");
    stage.connect_all();
    first.key_down("team");
    stage.world.run_for(100ms);
    second.key_down("team");
    stage.world.run_for(1s);
    first.up.profile.loss = vanishes ? 1 : 0;
    first.key_up();
    const Time stopped = stage.world.now();
    ASSERT_TRUE(stage.world.run_until([&] { return second.floors.size() == 2; }));
    EXPECT_THAT(second.floors, ElementsAre(Floor::kBusy, Floor::kGranted));
    EXPECT_NEAR((stage.world.now() - stopped) / 1ms, vanishes ? 790 : 40, 40);
  }
}

TEST(Talking, SequenceNumbersWrapAndALateListenerLosesNothing) {
  Stage stage;
  Client& talker = stage.enter_blue("talker", {.jitter = 30ms});
  Client& early = stage.enter_blue("early");
  stage.connect_all();
  talker.key_down("team", 66'000);
  stage.world.run_for(65'000 * model::kTick);
  Client& late = stage.enter_blue("late");
  stage.world.run_for(30s);
  EXPECT_TRUE(is_whole(early.heard.at(0), 66'000));
  ASSERT_EQ(late.heard.size(), 1);
  EXPECT_EQ(late.heard[0].player, "talker");
  EXPECT_GE(late.heard[0].ticks.size(), 995);
  EXPECT_EQ(*late.heard[0].ticks.rbegin(), 65'999);
}

TEST(Talking, AListenerWhoMissedTheIntroductionAsks) {
  Stage stage;
  Client& talker = stage.enter_blue("talker");
  Client& mate = stage.enter_blue("mate");
  stage.connect_all();
  mate.down.profile.loss = 1;
  talker.key_down("team", 50);
  stage.world.run_for(100ms);
  mate.down.profile.loss = 0;
  stage.world.run_for(2s);
  ASSERT_EQ(mate.heard.size(), 1);
  EXPECT_EQ(mate.heard[0].ticks.size(), 45);
}

TEST(Talking, OffsetsComeOnlyOnAPositionalNetWithinItsRange) {
  model::NetTable nets = model::default_nets();
  nets[0].positional = true;
  Stage stage(1, nets);
  Client& talker = stage.enter({.player = "talker", .team = "blue", .coordinates = {{5100, 0, 20}}});
  Client& near = stage.enter({.player = "near", .team = "blue", .coordinates = {{5000, 0, 0}}});
  Client& far = stage.enter({.player = "far", .team = "blue", .coordinates = {{0, 0, 0}}});
  stage.connect_all();
  for (const char* net : {"team", "atc"}) {
    talker.key_down(net, 10);
    stage.world.run_for(1s);
  }
  EXPECT_EQ(near.heard.at(0).bearings.at(0).offset, (model::Vec3{100, 0, 20}));
  EXPECT_FALSE(far.heard.at(0).bearings.at(0).offset);
  EXPECT_EQ(far.heard[0].bearings[0].distance, 1);
  EXPECT_TRUE(near.heard.at(1).bearings.empty());
}

TEST(Talking, WhatAListenerSwitchesOffIsNotSent) {
  const std::array<wire::Subscriptions, 3> choices{
      {{.voice = false}, {.nets_off = {model::net_key("team")}}, {.blocked_players = {"talker"}}}};
  for (const wire::Subscriptions& choice : choices) {
    Stage stage;
    Client& talker = stage.enter_blue("talker");
    Client& mate = stage.enter_blue("mate");
    stage.connect_all();
    talker.key_down("team");
    stage.world.run_for(500ms);
    mate.act([&](link::Link& link, Time now) { link.subscribe(choice, now); });
    stage.world.run_for(100ms);
    EXPECT_EQ(mate.heard.at(0).ends, 1);
    const std::int64_t sent = stage.a.counters().frames_out.get();
    stage.world.run_for(1s);
    stage.move_room(stage.b);
    stage.world.run_for(5s);
    EXPECT_EQ(stage.a.counters().frames_out.get() + stage.b.counters().frames_out.get(), sent);
    mate.act([&](link::Link& link, Time now) { link.subscribe({}, now); });
    stage.world.run_for(100ms);
    EXPECT_EQ(mate.heard.size(), 2);
  }
}

}  // namespace
}  // namespace wilco::sim
