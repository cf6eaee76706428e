// Speech goes only where its talker knew it to go, and a talker learns nothing of who is listening.

#include <gmock/gmock.h>

#include "tests/sim/world/stage.h"

namespace wilco::sim {
namespace {

using model::Floor;
using model::NetKind;

// Every datagram that a talker on the proximity net is sent, and when, with a silent stranger nearby or not.
std::vector<std::pair<Time, ByteVector>> sent_to_scout(const std::string& team, model::Session stranger,
                                                       double distance) {
  Stage stage;
  Client& scout = stage.enter({.player = "scout", .team = team, .coordinates = model::Vec3{}});
  stranger.coordinates = {distance, 0, 0};
  Client& listener = stage.enter(stranger);
  stage.connect_all();
  scout.up.profile.loss = 0.1;
  listener.down.profile.loss = 0.3;

  std::vector<std::pair<Time, ByteVector>> sent;
  stage.a.on_send = [&](const relay::Path& path, Bytes datagram) {
    if (wire::Reader(path.bytes).read<std::uint32_t>() == scout.id())
      sent.emplace_back(stage.world.now(), ByteVector(datagram.begin(), datagram.end()));
  };
  scout.key_down("proximity", 500);
  stage.world.run_for(12s);
  EXPECT_EQ(listener.frames_heard() > 0, distance < 3000);
  EXPECT_GT(sent.size(), 10);
  return sent;
}

TEST(Privacy, ATalkerIsSentTheSameBytesWhetherOrNotAnEnemyListens) {
  const model::Session enemy{.player = "enemy", .team = "red"};
  EXPECT_TRUE(sent_to_scout("blue", enemy, 100) == sent_to_scout("blue", enemy, 9000));
}

TEST(Privacy, WithNoTeamsEveryoneNearbyCountsAsAnEnemy) {
  const model::Session rival{.player = "rival"};
  EXPECT_TRUE(sent_to_scout("", rival, 100) == sent_to_scout("", rival, 9000));
}

TEST(Privacy, ATeammatesLossStillReachesTheTalker) {
  const model::Session mate{.player = "mate", .team = "blue"};
  EXPECT_FALSE(sent_to_scout("blue", mate, 100) == sent_to_scout("blue", mate, 9000));
}

TEST(Privacy, TheLossOfAListenerWhoChangesTeamStopsCounting) {
  Stage stage;
  Client& talker = stage.enter_blue("talker");
  Client& listener = stage.enter_blue("listener");
  stage.connect_all();
  listener.down.profile.loss = 0.3;
  talker.key_down("atc");
  stage.world.run_for(8s);
  EXPECT_GT(talker.link().stats().listener_loss_percent, 15);
  stage.change("listener", [](model::Session& session) { session.team = "red"; });
  stage.world.run_for(2s);
  EXPECT_EQ(talker.link().stats().listener_loss_percent, 0);
}

model::NetTable with_party(std::vector<std::string> members, NetKind kind = NetKind::kPrivate) {
  model::NetTable nets = {model::make_net("all", NetKind::kGlobal), model::make_net("team", NetKind::kTeam),
                          model::make_net("party", kind)};
  nets.back().members = std::move(members);
  nets.back().is_default = true;
  return nets;
}

struct Defection : ::testing::Test {
  Defection() { stage.connect_all(); }
  void ann_turns_red() {
    stage.change("ann", [](model::Session& session) { session.team = "red"; });
  }
  void expect_only_the_next_press_heard(std::string_view net) {
    stage.world.run_for(3s);
    EXPECT_EQ(enemy.frames_heard(), 0);
    EXPECT_EQ(ann.floors.back(), Floor::kNotMember);
    ann.key_down(net, 10);
    stage.world.run_for(1s);
    EXPECT_TRUE(is_whole(enemy.heard.at(0), 10));
  }

  Stage stage{1, with_party({"ann", "mate"})};
  Client& ann = stage.enter_blue("ann");
  Client& mate = stage.enter_blue("mate");
  Client& enemy = stage.enter({.player = "enemy", .team = "red"});
};

TEST_F(Defection, ASentenceBegunForOneTeamDoesNotGoOnToAnother) {
  ann.key_down("team");
  stage.world.run_for(1s);
  ann_turns_red();
  expect_only_the_next_press_heard("team");
  EXPECT_TRUE(is_whole(mate.heard.at(0), 50));
}

TEST_F(Defection, NorAfterTheRelayHasTimedItOut) {
  ann.key_down("team");
  stage.world.run_for(1s);
  ann.up.profile.loss = 1;
  stage.world.run_for(1s);
  ann_turns_red();
  ann.up.profile.loss = 0;
  expect_only_the_next_press_heard("team");
}

TEST_F(Defection, NorDoesOneBegunBeforeThePlayerWasTold) {
  ann.down.profile.loss = 1;
  ann_turns_red();
  stage.world.run_for(100ms);
  ann.key_down("team");
  stage.world.run_for(100ms);
  ann.down.profile.loss = 0;
  expect_only_the_next_press_heard("team");
}

TEST_F(Defection, NorOneWhoseFirstFramesWereLost) {
  ann.up.profile.loss = 1;
  ann.key_down("team");
  stage.world.run_for(200ms);
  ann_turns_red();
  stage.world.run_for(200ms);
  ann.up.profile.loss = 0;
  expect_only_the_next_press_heard("team");
}

TEST_F(Defection, NorOneBegunOnARelayThatHasSinceCrashed) {
  ann.key_down("team");
  stage.world.run_for(1s);
  ann.cannot_reach = {stage.b.address()};
  stage.a.crash();
  stage.move_room(stage.b);
  stage.world.run_for(2s);
  ann_turns_red();
  ann.cannot_reach = {};
  expect_only_the_next_press_heard("team");
}

TEST_F(Defection, APrivateNetThatBecomesGlobalEndsWhatWasBeingSaid) {
  ann.key_down("party");
  stage.world.run_for(1s);
  stage.update({.nets = with_party({}, NetKind::kGlobal)});
  expect_only_the_next_press_heard("party");
}

TEST_F(Defection, AndRefusesAKeyPressedBeforeThePlayerWasTold) {
  ann.down.profile.loss = 1;
  stage.update({.nets = with_party({}, NetKind::kGlobal)});
  ann.key_down("party");
  stage.world.run_for(100ms);
  ann.down.profile.loss = 0;
  expect_only_the_next_press_heard("party");
}

TEST_F(Defection, WhatWasMeantForEveryoneGoesOn) {
  ann.key_down("all", 100);
  stage.world.run_for(1s);
  ann_turns_red();
  stage.world.run_for(2s);
  EXPECT_TRUE(is_whole(enemy.heard.at(0), 100));
}

TEST_F(Defection, AfterAFailoverNothingIsSaidUntilTheNewRelayHasBriefed) {
  ann.key_down("team");
  stage.world.run_for(1s);
  stage.a.crash();
  ann_turns_red();
  stage.move_room(stage.b);
  ann.cannot_reach = {stage.b.address()};
  ASSERT_TRUE(stage.world.run_until([&] { return enemy.relays_joined.size() == 2; }));
  ann.cannot_reach = {};
  ann.up.profile.delay = 50ms;
  ASSERT_TRUE(stage.world.run_until([&] { return ann.relays_joined.size() == 2; }));
  ann.key_up();  // As the SDK does on a briefing with another team.
  stage.world.run_for(1s);
  EXPECT_EQ(enemy.frames_heard(), 0);
}

// The nets that a 0.2.0 client's two keys are on.
std::string first_key(const Client& client) {
  const auto found = std::ranges::find(client.briefing->nets, true, &wire::NetInfo::is_default);
  return found == client.briefing->nets.end() ? "" : found->id;
}

std::string second_key(const Client& client) {
  return std::ranges::find(client.briefing->nets, NetKind::kFlight, &wire::NetInfo::kind)->id;
}

TEST(DefaultNet, APlayerTakenOffAPrivateDefaultHasNoneEvenAfterAMove) {
  Stage stage(1, with_party({"ann"}));
  Client& ann = stage.enter_blue("ann");
  Client& outsider = stage.enter_blue("outsider");
  stage.connect_all();
  EXPECT_EQ(first_key(ann), "party");
  EXPECT_EQ(first_key(outsider), "team");

  stage.update({.nets = with_party({})});
  stage.world.run_for(100ms);
  EXPECT_EQ(first_key(ann), "");
  EXPECT_EQ(first_key(outsider), "team");
  stage.move_room(stage.b);
  stage.world.run_for(1s);
  EXPECT_EQ(first_key(ann), "");
  stage.update({.memberships = {{"party", "ann", true}}});
  stage.world.run_for(100ms);
  EXPECT_EQ(first_key(ann), "party");
}

TEST(DefaultNet, FollowsTheTableOnlyToANetWithNoNewListeners) {
  const auto table = [](const char* first, NetKind kind) {
    model::NetTable nets = {model::make_net(first, kind), model::make_net("radio", NetKind::kTeam)};
    nets[0].is_default = true;
    return nets;
  };
  Stage stage(1, table("team", NetKind::kTeam));
  Client& ann = stage.enter_blue("ann");
  stage.connect_all();
  stage.update({.nets = table("squad", NetKind::kTeam)});
  stage.world.run_for(100ms);
  EXPECT_EQ(first_key(ann), "squad");
  stage.update({.nets = table("all", NetKind::kGlobal)});
  stage.world.run_for(100ms);
  EXPECT_EQ(first_key(ann), "");
}

TEST(DefaultNet, TheSecondKeyStaysOnItsFlightNet) {
  const model::Net element = model::make_net("element", NetKind::kFlight);
  const model::Net package = model::make_net("package", NetKind::kFlight);
  Stage stage(1, {element});
  Client& ann = stage.enter({.player = "ann", .formation = "viper"});
  stage.connect_all();
  for (const model::NetTable& nets : {model::NetTable{package, element}, model::NetTable{package}}) {
    stage.update({.nets = nets});
    stage.world.run_for(100ms);
    EXPECT_EQ(ann.briefing->nets.size(), 2);
    EXPECT_EQ(second_key(ann), "element");
  }
  EXPECT_FALSE(ann.briefing->nets[0].can_transmit);
}

TEST(DefaultNet, AClientThatKeepsItsOwnChoiceIsToldTheRoomsDefault) {
  Stage stage(1, with_party({"ann"}));
  Client& ann = stage.enter_blue("ann");
  ann.act([](link::Link& link, Time now) { link.subscribe({.keeps_net_choice = true}, now); });
  stage.connect_all();
  stage.update({.nets = with_party({})});
  stage.world.run_for(100ms);
  EXPECT_EQ(first_key(ann), "team");
}

}  // namespace
}  // namespace wilco::sim
