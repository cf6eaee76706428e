// Control and relays together, where players cannot go everywhere. Nobody may lose a frame.

#include <gmock/gmock.h>

#include "services/control/core/sessions.h"
#include "tests/sim/fleet/cluster.h"
#include "tests/sim/world/client.h"

namespace wilco::sim {
namespace {

using ::testing::ElementsAre;

// Ann talks to Bob on the only relay.
class FleetMoves : public ::testing::Test {
 protected:
  FleetMoves() {
    world.run_for(500ms);
    ann = join("match", "ann");
    bob = join("match", "bob");
    world.run_for(3s);
    ann->key_down("team");
    world.run_for(1s);
  }

  std::unique_ptr<Client> join(const std::string& room, const std::string& player) {
    std::string token;
    EXPECT_TRUE(cluster.write([&](control::World& control) -> Status {
      auto admitted = control::admit(control, room, {{.player = player, .team = "red"}});
      WILCO_TRY(admitted);
      token = *admitted;
      return {};
    }));
    return std::make_unique<Client>(world, *wire::parse_token(token));
  }

  void expect_nothing_lost() {
    ann->key_up();
    world.run_for(1s);
    EXPECT_EQ(bob->frames_heard(), ann->link().stats().frames_sent);
    EXPECT_EQ(bob->heard.size(), 1);
    EXPECT_EQ(ann->reconnections + bob->reconnections, 0);
  }
  std::size_t unreachable_workers() { return cluster.fleet().relays().unreachable_worker_count(); }
  bool first_is_empty() { return first.relay.engine().held_rooms().empty(); }

  World world{1};
  Cluster cluster{world, 1};
  Cluster::Node& first = cluster.nodes.front();
  std::unique_ptr<Client> ann;
  std::unique_ptr<Client> bob;
};

class LateBalancer : public FleetMoves, public ::testing::WithParamInterface<int> {};

TEST_P(LateBalancer, ADrainWaitsForIt) {
  Cluster::Node& second = cluster.add_relay();
  second.relay.unreachable = true;
  first.draining = true;
  world.run_for(std::chrono::seconds(GetParam()));
  EXPECT_EQ(unreachable_workers(), 1);
  EXPECT_EQ(second.relay.counters().rooms.get(), 0);
  second.relay.unreachable = false;
  world.run_for(5s);
  EXPECT_TRUE(first_is_empty());
  EXPECT_THAT(bob->relays_joined, ElementsAre("relay-0", "relay-1"));
  expect_nothing_lost();
}

INSTANTIATE_TEST_SUITE_P(Seconds, LateBalancer, ::testing::Values(20, 300));

TEST_F(FleetMoves, ARoomStaysWhileTheNewRelaysRepliesAreLost) {
  Cluster::Node& second = cluster.add_relay();
  second.relay.replies_are_lost = true;
  first.draining = true;
  world.run_for(30s);
  EXPECT_EQ(unreachable_workers(), 1);
  EXPECT_THAT(bob->relays_joined, ::testing::Each("relay-0"));
  second.relay.replies_are_lost = false;
  world.run_for(40s);
  EXPECT_TRUE(first_is_empty());
  EXPECT_EQ(unreachable_workers(), 0);
  expect_nothing_lost();
}

class OneCannotFollow : public FleetMoves, public ::testing::WithParamInterface<bool> {};

TEST_P(OneCannotFollow, TheRoomGoesBackAndThenToAnotherRelay) {
  (GetParam() ? ann : bob)->cannot_reach.insert(cluster.add_relay().relay.address());
  first.draining = true;
  world.run_for(25s);
  EXPECT_FALSE(first_is_empty());
  cluster.add_relay();
  world.run_for(35s);
  EXPECT_TRUE(first_is_empty());
  EXPECT_EQ(bob->relays_joined.back(), "relay-2");
  expect_nothing_lost();
}

INSTANTIATE_TEST_SUITE_P(IsTheTalker, OneCannotFollow, ::testing::Bool());

TEST_F(FleetMoves, ASlowMoverIsWaitedFor) {
  bob->slow_to_move = 3s;
  cluster.add_relay();
  first.draining = true;
  world.run_for(8s);
  EXPECT_THAT(bob->relays_joined, ElementsAre("relay-0", "relay-1"));
  expect_nothing_lost();
}

TEST_F(FleetMoves, ADrainWhileTheDatabaseIsDownHasNoSilence) {
  cluster.add_relay();
  cluster.lease_lapsed = true;
  world.run_for(3s);
  first.draining = true;
  world.run_for(8s);
  EXPECT_TRUE(first_is_empty());
  expect_nothing_lost();
}

TEST_F(FleetMoves, PlayersSentToADeadAddressJoinAllTheSame) {
  ann.reset();
  bob.reset();
  world.run_for(20s);
  cluster.add_relay().relay.unreachable = true;
  world.run_for(1s);
  std::vector<std::unique_ptr<Client>> players;
  players.reserve(10);
  for (int room = 0; room < 10; ++room) players.push_back(join(std::to_string(room), "cat"));
  world.run_for(5s);
  for (const auto& player : players) EXPECT_THAT(player->relays_joined, ElementsAre("relay-0"));
  EXPECT_EQ(unreachable_workers(), 1);
}

}  // namespace
}  // namespace wilco::sim
