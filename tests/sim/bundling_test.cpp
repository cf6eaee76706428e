#include <gtest/gtest.h>

#include "tests/sim/world/stage.h"

namespace wilco::sim {
namespace {

struct Outcome {
  double frames_per_datagram;
  Duration longest_hold;
};

// Four talk at a time, for 1 to 4 s each, to 16 players.
Outcome battle(Duration max_hold, bool follows_the_beat) {
  Stage stage(1, model::default_nets(), {.max_hold = max_hold});
  World& world = stage.world;
  for (int i = 0; i < 16; ++i) stage.enter_blue("p" + std::to_string(i));
  stage.connect_all();
  std::function<void(std::size_t)> take_turn = [&](std::size_t index) {
    Client& talker = stage.clients[index % 16];
    const auto frames = static_cast<std::int64_t>(50 + world.random.below(150));
    Time start = world.now() + world.random.up_to(model::kTick);
    if (const auto hint = talker.link().frame_boundary_hint(world.now()); hint && follows_the_beat) {
      start = *hint + 15ms + world.random.up_to(10ms);  // As near as 10 ms blocks allow.
    }
    world.at(start, [&talker, frames] { talker.key_down("team", frames); });
    world.at(start + frames * model::kTick, [&, index] { take_turn(index + 4); });
  };
  for (std::size_t i = 0; i < 4; ++i) world.after(i * 500ms, [&, i] { take_turn(i); });
  world.run_for(120s);

  Duration longest{};
  for (const Client& client : stage.clients) {
    for (const Heard& heard : client.heard)
      longest = std::max(longest, heard.longest_delay - 2 * kWired.delay);
  }
  const relay::Counters& counters = stage.a.counters();
  // Each talker hears only the other three.
  const double scale = 16.0 / 15;
  return {scale * static_cast<double>(counters.frames_out.get()) /
              static_cast<double>(counters.datagrams_out.get()),
          longest};
}

TEST(Bundling, FourTalkersAtRandomPhasesShareDatagrams) {
  const Outcome outcome = battle(10ms, false);
  EXPECT_GT(outcome.frames_per_datagram, 3.0);
  EXPECT_LE(outcome.longest_hold, 10ms);
}

TEST(Bundling, TalkersWhoFollowTheBeatShareNearlyAll) {
  EXPECT_GT(battle(10ms, true).frames_per_datagram, 3.7);
}

TEST(Bundling, ZeroHoldsNothing) { EXPECT_EQ(battle(0ms, false).longest_hold, 0ms); }

TEST(Bundling, AFullDatagramSpillsIntoTheNext) {
  model::NetTable nets = model::default_nets();
  nets[0].max_talkers = 0;
  Stage stage(1, nets);
  for (int i = 0; i < 40; ++i) stage.enter_blue("p" + std::to_string(i));
  Client& listener = stage.enter_blue("listener");
  stage.connect_all();
  for (int i = 0; i < 40; ++i)
    stage.clients[i].key_down("team", 20, std::string(model::kMaxSubtitleBytes, 's'));
  stage.world.run_for(1s);
  ASSERT_EQ(listener.heard.size(), 40);
  for (const Heard& heard : listener.heard) EXPECT_TRUE(is_whole(heard, 20));
}

TEST(Bundling, KeepsToThePathsSizeLimit) {
  model::NetTable nets = model::default_nets();
  nets[0].max_talkers = 0;
  for (int i = 0; i < 40; ++i) nets.push_back(model::make_net(std::to_string(i), model::NetKind::kGlobal));
  Stage stage(1, nets);
  stage.a.max_datagram = relay::kLeastDatagramLimit;
  std::size_t largest = 0;
  stage.a.on_send = [&](const relay::Path& /*path*/, Bytes datagram) {
    largest = std::max(largest, datagram.size());
  };
  for (int i = 0; i < 21; ++i) stage.enter_blue("p" + std::to_string(i));
  stage.connect_all();
  for (int i = 0; i < 20; ++i) stage.clients[i].key_down("team", 5);
  stage.world.run_for(1s);
  EXPECT_EQ(stage.clients[20].frames_heard(), 100);
  EXPECT_NEAR(largest, relay::kLeastDatagramLimit - 20, 20);
}

TEST(Bundling, AFrameThatABundleStillHoldsOutlivesItsPlaceInTheRing) {
  Stage stage;
  Client& talker = stage.enter_blue("talker");
  Client& mate = stage.enter_blue("mate");
  stage.connect_all();
  talker.up.stalled_until = stage.world.now() + 300ms;
  talker.key_down("team", 15);
  stage.world.run_for(1s);
  EXPECT_TRUE(is_whole(mate.heard.at(0), 15));
}

}  // namespace
}  // namespace wilco::sim
