#include <gmock/gmock.h>

#include "tests/sim/world/stage.h"

namespace wilco::sim {
namespace {

using model::CloseReason;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Joining, TakesThreeRoundTrips) {
  Stage stage;
  const Time began = stage.world.now();
  Client& pilot = stage.enter_blue("pilot");
  stage.connect_all();
  EXPECT_EQ(stage.world.now() - began, 6 * kWired.delay);
  EXPECT_THAT(pilot.relays_joined, ElementsAre("a"));
}

TEST(Joining, AnyRelayRedirectsToTheRoom) {
  Stage stage;
  wire::Token token = stage.admit({.player = "pilot"});
  token.relays = {stage.b.address()};
  Client& pilot = stage.start(token);
  stage.connect_all();
  EXPECT_THAT(pilot.relays_joined, ElementsAre("a"));
}

TEST(Joining, ATokenThatOutrunsItsSessionWaitsForIt) {
  Stage stage;
  stage.a.unreachable = true;
  Client& pilot = stage.enter_blue("pilot");
  stage.a.unreachable = false;
  stage.world.run_for(1s);
  EXPECT_FALSE(pilot.closed);
  stage.change("pilot", [](model::Session&) {});
  stage.connect_all();
  EXPECT_TRUE(pilot.link().connected());
}

TEST(Joining, TheBriefingHidesOthersPrivateNetsAndSaysWhereOneMayTalk) {
  model::NetTable nets = model::default_nets();
  nets.push_back(model::make_net("party", model::NetKind::kPrivate));
  nets.back().members = {"host"};
  Stage stage(1, nets);
  Client& host = stage.enter_blue("host");
  Client& other = stage.enter_blue("other");
  stage.connect_all();
  const auto usable = [](const Client& client) {
    std::string text;
    for (const wire::NetInfo& net : client.briefing->nets) {
      text += net.id + (net.can_transmit ? "+" : "-") + (net.is_default ? "* " : " ");
    }
    return text;
  };
  EXPECT_EQ(usable(host), "team+* flight- atc+ proximity- party+ ");
  EXPECT_EQ(usable(other), "team+* flight- atc+ proximity- ");

  stage.update({.formations = {{.id = "viper", .anchor = "other"}}});
  stage.world.run_for(100ms);
  EXPECT_EQ(usable(other), "team+* flight+ atc+ proximity- ");
}

TEST(Joining, TheLargestNetTableCrossesALossyLink) {
  model::NetTable nets;
  for (int i = 0; i < 256; ++i) {
    nets.push_back(model::make_net(std::to_string(i) + std::string(60, 'x'), model::NetKind::kGlobal));
    nets.back().name = std::string(128, 'n');
  }
  Stage stage(1, nets);
  Client& pilot = stage.enter_blue("pilot", kLossy);
  stage.connect_all();
  EXPECT_EQ(pilot.briefing->nets.size(), 256);
}

TEST(Joining, EachEndingIsNamed) {
  Stage stage;
  const wire::Token replaced = stage.admit({.player = "replaced"});
  stage.end("replaced", CloseReason::kReplaced);
  Client& late = stage.start(replaced);
  Client& kicked = stage.enter_blue("kicked");
  Client& stayer = stage.enter_blue("stayer");
  stage.connect_all();
  stage.end("kicked", CloseReason::kKicked, "team killing\x1b");
  stage.world.run_for(100ms);
  stage.close_room();
  stage.world.run_for(100ms);
  EXPECT_EQ(late.closed, CloseReason::kReplaced);
  EXPECT_EQ(kicked.closed_message, "the player was kicked: team killing\\u001b");
  EXPECT_EQ(stayer.closed, CloseReason::kRoomClosed);
}

TEST(Joining, AFirstJoinGivesUpAndNamesTheAddresses) {
  Stage stage;
  Client& pilot = stage.enter_blue("pilot");
  stage.a.unreachable = stage.b.unreachable = true;
  stage.connect_all();
  EXPECT_EQ(pilot.closed, CloseReason::kUnreachable);
  EXPECT_THAT(pilot.closed_message, HasSubstr("a:7400, b:7400"));
}

TEST(Joining, ASecondClientDisplacesTheFirstEvenIfItIsNotTold) {
  for (const bool is_told : {true, false}) {
    Stage stage;
    const wire::Token token = stage.admit({.player = "pilot"});
    Client& first = stage.start(token);
    stage.connect_all();
    first.down.profile.loss = is_told ? 0 : 1;
    Client& second = stage.start(token);
    stage.connect_all();
    stage.world.run_for(100ms);
    first.down.profile.loss = 0;
    stage.world.run_for(20s);
    EXPECT_EQ(first.closed, CloseReason::kDisplaced);
    EXPECT_THAT(second.relays_joined, ElementsAre("a"));
    EXPECT_TRUE(second.link().connected());
  }
}

TEST(Joining, AfterHoursAwayAMemberResumesAndAKickedPlayerIsToldWhy) {
  Stage stage;
  Client& member = stage.enter_blue("member");
  Client& kicked = stage.enter_blue("kicked");
  stage.connect_all();
  member.cannot_reach = kicked.cannot_reach = {stage.a.address(), stage.b.address()};
  stage.world.run_for(1min);
  stage.end("kicked", CloseReason::kKicked, "idle");
  stage.world.run_for(2h);
  EXPECT_EQ(stage.a.counters().connections.get(), 0);
  member.cannot_reach = kicked.cannot_reach = {};
  stage.connect_all();
  EXPECT_TRUE(member.link().connected());
  EXPECT_EQ(member.reconnections, 1);
  EXPECT_EQ(kicked.closed_message, "the player was kicked: idle");
}

TEST(Joining, TwoThousandClientsReturnTogetherAndAreSpreadOut) {
  Stage stage;
  for (int i = 0; i < 2000; ++i) stage.enter_blue("p" + std::to_string(i));
  stage.connect_all();
  stage.a.crash();
  stage.a.start();
  stage.move_room(stage.a);
  const relay::Counter& connections = stage.a.counters().connections;
  std::int64_t most_in_100ms = 0;
  for (int step = 0; step < 30; ++step) {
    const std::int64_t before = connections.get();
    stage.world.run_for(100ms);
    most_in_100ms = std::max(most_in_100ms, connections.get() - before);
  }
  EXPECT_EQ(connections.get(), 2000);
  EXPECT_LE(most_in_100ms, 260);
}

}  // namespace
}  // namespace wilco::sim
