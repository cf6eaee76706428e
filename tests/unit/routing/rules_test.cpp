#include <gtest/gtest.h>

#include "tests/unit/routing/test_room.h"

namespace wilco::routing {
namespace {

using namespace std::chrono_literals;
using enum model::Floor;

struct Rules : ::testing::Test {
  void cap_at(std::uint32_t max_talkers) {
    model::NetTable nets = model::default_nets();
    for (model::Net& net : nets) net.max_talkers = max_talkers;
    test.set_nets(nets);
  }
  void place(const std::string& player, double x) {
    test.put({.player = player, .coordinates = {{x, 0, 0}}});
  }
  void add(const std::string& player, const std::string& team = "blue", std::int32_t priority = 0) {
    test.put({.player = player, .team = team, .priority = priority});
  }
  TestRoom test;
};

TEST_F(Rules, SlotsCountPerAudience) {
  cap_at(1);
  add("b1");
  add("b2");
  add("r1", "red");
  EXPECT_EQ(test.key("b1", "team"), kGranted);
  EXPECT_EQ(test.key("r1", "team"), kGranted);
  EXPECT_EQ(test.key("b2", "team"), kBusy);
  EXPECT_EQ(test.key("b2", "atc"), kGranted);
}

TEST_F(Rules, WaitersGoInTurnAndPriorityTakesTheNewestSlot) {
  cap_at(2);
  for (const char* player : {"a", "b", "c", "d"}) {
    add(player);
    test.key(player, "team");
  }
  add("boss", "blue", 1);
  EXPECT_EQ(test.key("boss", "team"), kGranted);
  EXPECT_EQ(test.floor("a"), kGranted);
  EXPECT_EQ(test.floor("b"), kBusy);
  test.release("boss");
  EXPECT_EQ(test.floor("c"), kGranted);
  EXPECT_EQ(test.floor("d"), kBusy);
}

TEST_F(Rules, ALongTalkerYieldsOnlyToAWaiterOfItsRank) {
  cap_at(1);
  add("long", "blue", 1);
  add("lesser");
  add("equal", "blue", 1);
  const auto talk_for = [&](Duration length, std::initializer_list<const char*> players) {
    for (const Time end = test.now + length; test.now < end; test.now += 500ms) {
      for (const char* player : players) test.speak(player);
      test.router.poll(test.now);
    }
  };
  test.key("long", "team");
  test.key("lesser", "team");
  talk_for(40s, {"long", "lesser"});
  EXPECT_EQ(test.floor("long"), kGranted);
  EXPECT_EQ(test.key("equal", "team"), kGranted);
  talk_for(29s, {"long", "equal"});
  EXPECT_EQ(test.floor("long"), kBusy);
  talk_for(2s, {"long", "equal"});
  EXPECT_EQ(test.floor("long"), kGranted);
}

TEST_F(Rules, ALeadOfTwoFlightsTakesASlotInEachSeparately) {
  cap_at(1);
  add("lead");
  test.put({.player = "v2", .formation = "viper"});
  test.put({.player = "c2", .formation = "cobra"});
  test.put(model::Formation{.id = "viper", .anchor = "lead"});
  test.put(model::Formation{.id = "cobra", .anchor = "lead"});
  test.key("v2", "flight");
  EXPECT_EQ(test.key("lead", "flight"), kGranted);
  EXPECT_EQ(test.speak("lead"), Names{"c2"});
  EXPECT_EQ(test.speak("v2"), Names{"lead"});
  test.release("v2");
  EXPECT_EQ(test.speak("lead"), (Names{"c2", "v2"}));
}

TEST_F(Rules, TheEdgeOfTheRangeIsWithinIt) {
  cap_at(4);
  place("talker", -1000);
  place("edge", 2000);
  place("beyond", 2000.001);
  place("nowhere", 1e300);
  test.key("talker", "proximity");
  EXPECT_EQ(test.speak("talker"), Names{"edge"});
}

TEST_F(Rules, EachListenerHearsTheNearestWithoutFlapping) {
  cap_at(1);
  place("listener", 0);
  place("east", 2000);
  place("west", -2010);
  test.key("east", "proximity");
  test.key("west", "proximity");
  for (int i = 0; i < 20; ++i) {
    test.router.move(test.member("west").index, {i % 2 == 0 ? -1950.0 : -2050.0, 0, 0});
    EXPECT_EQ(test.speak("east"), Names{"listener"});
    EXPECT_EQ(test.speak("west"), Names{});
  }
  test.router.move(test.member("west").index, {-1500, 0, 0});
  EXPECT_EQ(test.speak("west"), Names{"listener"});
  EXPECT_EQ(test.speak("east"), Names{});
  EXPECT_EQ(test.hearings_ended, 1);
}

TEST_F(Rules, AnAudienceIsNotRebuiltUntilSomethingChanges) {
  cap_at(4);
  add("talker");
  place("mover", 0);
  test.key("talker", "atc");
  test.speak("talker");
  const std::uint64_t mark = test.member("mover").mark;
  test.router.move(test.member("mover").index, {5, 5, 5});
  test.router.poll(test.now);
  test.speak("talker");
  EXPECT_EQ(test.member("mover").mark, mark);
  add("newcomer");
  EXPECT_EQ(test.speak("talker"), (Names{"mover", "newcomer"}));
  EXPECT_NE(test.member("mover").mark, mark);
}

TEST_F(Rules, ACrowdAtOnePlaceTakesBoundedWorkAndEveryoneHearsTheirFill) {
  constexpr int kCrowd = 400;
  cap_at(4);
  for (int i = 0; i < kCrowd; ++i) place(std::to_string(i), 0);
  for (int i = 0; i < kCrowd; ++i) test.key(std::to_string(i), "proximity");
  const auto talk_for = [&](Duration length) {
    const std::uint64_t before = test.router.steps();
    for (const Time end = test.now + length; test.now < end; test.now += 20ms) {
      test.router.move(0, {0, 0, 0});
      for (MemberIndex talker = 0; talker < kCrowd; ++talker) test.router.update_audience(talker, test.now);
    }
    return test.router.steps() - before;
  };
  talk_for(20ms);
  // To look at every pair for every frame would take 8 million steps, each over four rivals.
  EXPECT_LT(talk_for(1s), 4'500'000);
  for (int i = 0; i < kCrowd; ++i) ASSERT_EQ(test.member(std::to_string(i)).hearing.size(), 4);

  ASSERT_TRUE(test.speak("0").contains("7"));
  test.router.move(test.member("7").index, {9000, 0, 0});
  EXPECT_FALSE(test.speak("0").contains("7")) << "one who leaves the range is never late to stop hearing";
}

}  // namespace
}  // namespace wilco::routing
