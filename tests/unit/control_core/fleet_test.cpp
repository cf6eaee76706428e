#include "libs/wire/token.h"
#include "services/control/core/rooms.h"
#include "tests/unit/control_core/harness.h"

namespace wilco::control {
namespace {

// Room "r" is on relay "a", and "b" is idle.
class Placing : public ControlTest {
 protected:
  Placing() {
    attach("a");
    join("r", {.player = "ann"});
    attach("b");
  }

  std::string new_room(const std::string& room, const std::string& region = {}) {
    EXPECT_TRUE(write([&](World& w) { return admit(w, room, {{.player = "ann"}}, "", region); }).ok());
    return home_of(room);
  }
  std::string told(const std::string& relay) {
    return relays.at(relay).placements.at("r").addresses.at(0).host;
  }
  void mute_ann() { sanction({Sanction::kMute, "r", "ann"}); }
};

TEST_F(Placing, RoomsSpreadAndThenFollowMeasuredLoad) {
  for (int i = 0; i < 9; ++i) new_room(std::to_string(i));
  EXPECT_EQ(relays["a"].rooms.size(), 5);
  relays["b"].load.busy = 0.5F;
  pass(300ms);
  for (int i = 10; i < 20; ++i) EXPECT_EQ(new_room(std::to_string(i)), "a");
}

TEST_F(Placing, ARegionIsPreferredButFullOrDrainingRelaysGetNothing) {
  attach("c", "eu").load.busy = 0.5F;
  EXPECT_EQ(new_room("1", "eu"), "c");
  relays["c"].load.full = true;
  relays["b"].hello.draining = true;
  pass(100ms);
  EXPECT_EQ(new_room("2", "eu"), "a");
  relays["a"].load.full = true;
  pass(100ms);
  EXPECT_EQ(new_room("3"), "");
  relays["a"].load.full = false;
  pass(200ms);
  EXPECT_EQ(home_of("3"), "a");
}

TEST_F(Placing, ATokenListsItsWorkerThenOtherRelaysThenEntries) {
  options.entry_addresses = {{"voice.example", 1}};
  restart();
  reattach("a");
  reattach("b");
  EXPECT_THAT(wire::parse_token(join("s", {.player = "bob"}))->relays,
              ElementsAre(model::Address{"b", 7400}, model::Address{"a", 7400}, options.entry_addresses[0]));
}

TEST_F(Placing, AWriteIsAppliedOnlyOnceItsOwnRelayHasIt) {
  relays["b"].acknowledging = false;
  mute_ann();
  EXPECT_TRUE(applied("r"));
  relays["a"].acknowledging = false;
  mute_ann();
  EXPECT_FALSE(applied("r"));
}

TEST_F(Placing, ADrainTellsTheNewRelayFirstAndCountsTheOldUntilItLetsGo) {
  relays["b"].acknowledging = false;
  relays["a"].hello.draining = true;
  pass(500ms);
  EXPECT_EQ(told("b"), "b");
  EXPECT_EQ(told("a"), "a");
  relays["b"].acknowledging = true;
  pass(100ms);
  EXPECT_EQ(told("a"), "b");

  relays["a"].acknowledging = false;
  mute_ann();
  EXPECT_EQ(relays["a"].rooms.at("r").sessions.at("ann").muted_for, model::kUntilLifted);
  EXPECT_FALSE(applied("r"));
  release("a", "r");
  EXPECT_TRUE(applied("r"));
}

TEST_F(Placing, ALostRelaysRoomMovesAtOnceButWritesWaitOutItsClients) {
  const model::Epoch before = held("r").epoch;
  control->relay_lost("a");
  mute_ann();
  EXPECT_EQ(told("b"), "b");
  EXPECT_GT(held("r").epoch, before);
  pass(4500ms);
  EXPECT_FALSE(applied("r") || applied(""));
  pass(1s);
  EXPECT_TRUE(applied("r") && applied(""));
}

TEST_F(Placing, WithNowhereToGoAWriteStaysPendingUntilTheRelayIsBack) {
  control->relay_lost("b");
  control->relay_lost("a");
  mute_ann();
  pass(30s);
  EXPECT_FALSE(applied("r"));
  reattach("a");
  EXPECT_TRUE(applied("r"));
  EXPECT_EQ(seen("r", "ann").muted_for, model::kUntilLifted);
}

TEST_F(Placing, ASilentRelayIsLostButNotBecauseControlItselfPaused) {
  control->set_time(now += 10s, wall += 10s);
  EXPECT_THAT(control->tick(), IsEmpty());
  pass(100ms);
  relays["a"].reporting = false;
  pass(1800ms);
  EXPECT_EQ(home_of("r"), "a");
  pass(300ms);
  EXPECT_EQ(home_of("r"), "b");
}

TEST_F(Placing, AStalledWorkerLosesItsRooms) {
  relays["a"].load.stalled = true;
  pass(200ms);
  EXPECT_EQ(told("b"), "b");
}

TEST_F(Placing, AHotWorkerShedsOneRoomAtATimeToACoolOne) {
  relays["b"].load.busy = 0.7F;
  pass(100ms);
  for (const char* room : {"s", "t", "u"}) ASSERT_EQ(new_room(room), "a");
  relays["a"].load.busy = 0.95F;
  pass(7s);
  EXPECT_THAT(relays["b"].rooms, IsEmpty());
  relays["b"].load.busy = 0.1F;
  pass(3s);
  EXPECT_EQ(relays["b"].rooms.size(), 1);
}

TEST_F(Placing, ANewLeaderAdoptsWhatRelaysHoldAndMovesNothing) {
  const model::Epoch before = held("r").epoch;
  restart();
  reattach("b");
  mute_ann();
  pass(2s);
  EXPECT_FALSE(applied("r"));
  reattach("a");
  EXPECT_EQ(told("b"), "a");
  EXPECT_EQ(held("r").epoch, before);
  EXPECT_TRUE(applied("r"));
}

TEST_F(Placing, ARestartInMidDrainKeepsTheNewHome) {
  relays["a"].hello.draining = true;
  pass(200ms);
  const model::Epoch moved = held("r").epoch;
  restart();
  reattach("a");
  pass(1s);
  reattach("b");
  EXPECT_EQ(told("a"), "b");
  EXPECT_EQ(held("r").epoch, moved);
}

TEST_F(Placing, ANewLeaderOutranksARelayThatNeverComes) {
  relays["a"].hello.draining = true;
  pass(200ms);
  const model::Epoch on_b = held("r").epoch;
  restart();
  relays["b"].reporting = false;
  reattach("a");
  mute_ann();
  pass(4s);
  EXPECT_GT(held("r").epoch, on_b);
  EXPECT_FALSE(applied("r"));
  pass(5s);
  EXPECT_TRUE(applied("r"));
}

TEST_F(Placing, ANameIsOneRelaysAndALaterTermIsNoticed) {
  EXPECT_THAT(error_of(control->relay_hello({"a", 1, "", {{{"elsewhere", 1}}}})), HasSubstr("--name"));
  EXPECT_THAT(error_of(control->relay_hello({"c", 1, "", {{{"0.0.0.0", 1}}}})), HasSubstr("wildcard"));
  ASSERT_TRUE(
      control->relay_hello({"c", 1, "", {{{"c", 1}}}, {{"r", 0, model::stamp<model::Epoch>(9, 1)}}}).ok());
  EXPECT_EQ(control->highest_term_seen(), 9);
}

}  // namespace
}  // namespace wilco::control
