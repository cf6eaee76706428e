#include <gmock/gmock.h>

#include "tests/sim/world/stage.h"

namespace wilco::sim {
namespace {

// Four hold the slots and a fifth waits, on links from 5 to 150 ms long.
void crowd_the_net(Stage& stage, LinkProfile profile) {
  for (int i = 0; i < 10; ++i) {
    profile.delay = 5ms + stage.world.random.up_to(145ms);
    stage.enter_blue("p" + std::to_string(i), profile);
  }
  stage.connect_all();
  for (int i = 0; i < 4; ++i) {
    stage.clients[i].key_down("team", 400);
    stage.world.run_for(stage.world.random.up_to(20ms));
  }
  stage.world.run_for(300ms);
  stage.clients[4].up.profile.delay = stage.clients[4].down.profile.delay = 1ms;
  stage.clients[4].key_down("team", 350);
  stage.world.run_for(1s);
}

void expect_all_heard(const Stage& stage) {
  for (const Client& client : stage.clients) {
    EXPECT_EQ(client.reconnections, 0);
    ASSERT_EQ(client.heard.size(), client.id() < 4 ? 3 : 4) << "client " << client.id();
    for (const Heard& heard : client.heard) {
      EXPECT_TRUE(is_whole(heard, 400))
          << heard.player << " to " << client.id() << ": " << heard.ticks.size();
    }
  }
}

TEST(Moving, InMidSpeechLosesNoFrameAndKeepsEverySlot) {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE(seed);
    Stage stage(seed);
    crowd_the_net(stage, seed % 2 == 0 ? kWired : kReordering);
    stage.move_room(stage.b);
    stage.world.run_for(10s);
    expect_all_heard(stage);
    for (const Client& client : stage.clients)
      EXPECT_EQ(client.relays_joined, (std::vector<std::string>{"a", "b"}));
    EXPECT_EQ(stage.a.counters().rooms.get(), 0);
    EXPECT_EQ(stage.a.collect().released.size(), 1);
  }
}

TEST(Moving, ThereAndStraightBackEndsWithEveryoneHome) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    SCOPED_TRACE(seed);
    Stage stage(seed);
    crowd_the_net(stage, kWired);
    stage.move_room(stage.b);
    stage.world.run_for(stage.world.random.up_to(1s));
    stage.move_room(stage.a);
    stage.world.run_for(10s);
    EXPECT_EQ(stage.a.counters().connections.get(), 10);
    EXPECT_EQ(stage.b.counters().rooms.get(), 0);
    for (const Client& client : stage.clients)
      EXPECT_GT(client.frames_heard(), client.id() < 4 ? 1100 : 1450);
  }
}

TEST(Moving, AClientThatHasGoneSilentHoldsItUpForFiveSeconds) {
  Stage stage;
  stage.enter_blue("quick");
  Client& stuck = stage.enter_blue("stuck");
  stage.connect_all();
  stuck.cannot_reach = {stage.a.address(), stage.b.address()};
  stage.move_room(stage.b);
  const Time began = stage.world.now();
  ASSERT_TRUE(stage.world.run_until([&] { return stage.a.counters().rooms.get() == 0; }));
  EXPECT_NEAR((stage.world.now() - began) / 1ms, 6000, 100);
}

struct Trio {
  explicit Trio(std::uint64_t seed) : stage(seed) {
    stage.connect_all();
    talker.key_down("team");
    stage.world.run_for(1s + stage.world.random.up_to(1s));
  }
  Duration time_until(const std::function<bool()>& done) {
    stage.world.run_until(done, 30s);
    return stage.world.now() - failed_at;
  }
  bool is_heard_again() const { return mate.heard.back().last_frame_at > failed_at + 100ms; }

  Stage stage;
  Client& talker = stage.enter_blue("talker", {.delay = 25ms});
  Client& mate = stage.enter_blue("mate", {.delay = 25ms});
  Client& idle = stage.enter({.player = "idle"}, {.delay = 25ms});
  Time failed_at;
};

TEST(Failover, ACrashIsOverInASecondAndAddsNoClick) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    Trio trio(seed);
    trio.failed_at = trio.stage.world.now();
    trio.stage.a.crash();
    trio.stage.world.after(200ms, [&] { trio.stage.move_room(trio.stage.b); });
    EXPECT_LT(trio.time_until([&] { return trio.is_heard_again(); }), 1s);
    EXPECT_LT(trio.time_until([&] { return trio.idle.relays_joined.size() == 2; }), 2s);
    EXPECT_EQ(trio.mate.heard.size(), 1);
  }
}

TEST(Failover, ASilentHostIsLeftSoonAfterControlNotices) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    Trio trio(seed);
    trio.failed_at = trio.stage.world.now();
    trio.stage.a.unreachable = true;
    trio.stage.world.after(2200ms, [&] { trio.stage.move_room(trio.stage.b); });
    EXPECT_LT(trio.time_until([&] { return trio.is_heard_again() && trio.idle.relays_joined.size() == 2; }),
              3200ms);
  }
}

TEST(Failover, ClientsOfARelayCutOffFromControlFindTheRoomElsewhere) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    Trio trio(seed);
    Stage& stage = trio.stage;
    trio.failed_at = stage.world.now();
    stage.a.set_control_lost(true);
    stage.world.run_for(300ms);
    stage.a.unreachable = true;  // For this instant, so that it misses control's word.
    stage.move_room(stage.b);
    stage.a.unreachable = false;
    EXPECT_LT(trio.time_until([&] { return stage.b.counters().connections.get() == 3; }), 1600ms);
    stage.world.run_for(1500ms);
    EXPECT_EQ(stage.a.counters().rooms.get(), 0);
    EXPECT_EQ(trio.mate.heard.size(), 1);
    const Heard& heard = trio.mate.heard[0];
    EXPECT_EQ(heard.ticks.size(), *heard.ticks.rbegin() + 1);
  }
}

TEST(Failover, ANameInFrontOfTheFleetIsEnough) {
  Stage stage;
  wire::Token token = stage.admit({.player = "pilot"});
  token.relays = {{"gone", 7400}, {"voice.example", 7400}};
  stage.world.relays[token.relays[1]] = &stage.b;
  Client& pilot = stage.start(token);
  stage.connect_all();
  EXPECT_EQ(pilot.relays_joined, std::vector<std::string>{"a"});
}

}  // namespace
}  // namespace wilco::sim
