#include "libs/wire/token.h"
#include "services/control/core/rooms.h"
#include "tests/unit/control_core/harness.h"

namespace wilco::control {
namespace {

using enum Reachability::State;

// Room "r" has a player on relay "a". No player has been to "b".
class Reaching : public ControlTest {
 protected:
  Reaching() {
    attach("a").load.connections = 1;
    join("r", {.player = "ann"});
    attach("b");
  }

  // Relays that have connections go on hearing from them.
  void talk_for(Duration time, const std::function<void()>& each_step = [] {}) {
    for (; time > 0s; time -= 200ms) {
      for (auto& [name, relay] : relays) relay.load.uplinks += relay.load.connections;
      each_step();
      pass(200ms);
    }
  }
  void report_stranded(const std::string& relay) {
    control->relay_report(relay, {.stranded = {{"r", 0, relays.at(relay).rooms.at("r").epoch}}});
    cycle();
  }
  Reachability::State state_of(const std::string& relay) {
    return world().fleet.relays().find(relay)->workers.at(0).reachability.state();
  }
};

TEST_F(Reaching, ADrainWaitsForAProbeToArriveHoweverLateThatIs) {
  relays["a"].hello.draining = true;
  talk_for(2s);
  EXPECT_THAT(relays["a"].probe_addresses, ElementsAre(model::Address{"b", 7400}));
  EXPECT_EQ(state_of("b"), kUntested);
  talk_for(5min);
  EXPECT_EQ(state_of("b"), kUnreachable);
  EXPECT_EQ(world().fleet.relays().unreachable_worker_count(), 1);
  EXPECT_TRUE(relays["a"].has_successor);
  EXPECT_EQ(home_of("r"), "a");

  ++relays["b"].load.hellos;
  talk_for(400ms);
  EXPECT_EQ(home_of("r"), "b");
  EXPECT_THAT(relays["a"].probe_addresses, IsEmpty());
  EXPECT_FALSE(relays["b"].has_successor);
}

TEST_F(Reaching, AnUnreachableRelayLosesItsRoomsAndGetsNoMoreEvenInADrain) {
  join("s", {.player = "bob"});
  ASSERT_EQ(home_of("s"), "b");
  talk_for(7s);
  EXPECT_EQ(home_of("s"), "a");
  EXPECT_THAT(world().fleet.take_log().warnings, ElementsAre(HasSubstr("--advertise")));
  EXPECT_FALSE(world().fleet.leads_to_live_relay({{"b", 7400}}));

  relays["a"].hello.draining = true;
  talk_for(400ms);
  EXPECT_EQ(wire::parse_token(join("t", {.player = "bob"}))->relays.front().host, "a");
}

TEST_F(Reaching, AFleetThatNobodyHasReachedTakesRoomsAndDrains) {
  control->relay_lost("a");
  relays["a"].reporting = false;
  attach("c");
  pass(30s);
  EXPECT_EQ(world().fleet.relays().unreachable_worker_count(), 0);
  ASSERT_EQ(home_of("r"), "b");
  relays["b"].hello.draining = true;
  pass(300ms);
  EXPECT_EQ(home_of("r"), "c");
}

TEST_F(Reaching, RedirectsThatLeadToNoConnectionMoveTheRoom) {
  join("s", {.player = "bob"});
  const auto redirect = [&](const char* room) { control->relay_report("a", {.redirected = {room}}); };
  redirect("s");
  talk_for(2s);
  redirect("s");
  talk_for(1s);
  EXPECT_EQ(home_of("s"), "b") << "a client that asks once has not failed";
  talk_for(2200ms, [&] { redirect("s"); });
  EXPECT_EQ(home_of("s"), "a");

  talk_for(5s, [&] { redirect("r"); });
  EXPECT_EQ(state_of("a"), kReached) << "others get through";
}

TEST_F(Reaching, ARoomGoesBackIfRepliesAreLostAndIsTriedAgainLater) {
  relays["a"].hello.draining = true;
  const auto hellos_arrive = [&] { ++relays["b"].load.hellos; };
  talk_for(4s, hellos_arrive);
  const model::Epoch on_b = held("r").epoch;
  ASSERT_EQ(home_of("r"), "b");
  report_stranded("a");
  EXPECT_EQ(home_of("r"), "a");
  EXPECT_GT(relays["b"].placements.at("r").epoch, on_b);
  EXPECT_EQ(world().fleet.take_log().moves_undone, 1);
  report_stranded("b");
  release("b", "r");

  talk_for(9s, hellos_arrive);
  EXPECT_EQ(state_of("b"), kUnreachable);
  EXPECT_EQ(home_of("r"), "a");
  talk_for(2s, hellos_arrive);
  EXPECT_EQ(home_of("r"), "b");
  relays["b"].load.connections = 1;
  talk_for(200ms);
  EXPECT_EQ(state_of("b"), kReached);
}

TEST_F(Reaching, ARoomThatOnePlayerCannotFollowTriesAnotherRelayNext) {
  relays["b"].load.connections = 1;
  attach("c").load = {.busy = 0.5F, .connections = 1};
  relays["a"].hello.draining = true;
  talk_for(4s);
  ASSERT_EQ(home_of("r"), "b");
  report_stranded("a");
  release("b", "r");
  EXPECT_EQ(state_of("b"), kReached);
  talk_for(4s);
  EXPECT_EQ(home_of("r"), "c");
}

TEST_F(Reaching, AnEarlierReleaseThatDrainsHasAllItsClientsProbe) {
  relays["a"].hello.extended = false;
  relays["a"].hello.draining = true;
  reattach("a");
  talk_for(1s);
  EXPECT_TRUE(relays["a"].lease_lapsed);
  EXPECT_EQ(relays["a"].entry_addresses.front().host, "b");
  EXPECT_EQ(home_of("r"), "a");
  ++relays["b"].load.hellos;
  talk_for(400ms);
  EXPECT_EQ(home_of("r"), "b");
  EXPECT_FALSE(relays["a"].lease_lapsed);
}

TEST_F(Reaching, AnEarlierReleaseCannotBeProbedSoItIsTried) {
  relays["b"].hello.extended = false;
  reattach("b");
  relays["a"].hello.draining = true;
  talk_for(400ms);
  EXPECT_EQ(home_of("r"), "b");
}

TEST_F(Reaching, ARoomReturnsToItsRegionWhateverTheLetterCase) {
  ASSERT_TRUE(write([](World& w) { return admit(w, "s", {{.player = "bob"}}, "", "EU"); }).ok());
  ASSERT_EQ(home_of("s"), "b");
  attach("c", "eu").load.busy = 0.3F;
  talk_for(1200ms);
  EXPECT_EQ(home_of("s"), "c");
}

// The pace is what is tested, so the store and the relays' tables are left out.
TEST_F(Reaching, AFullRelayDrainsInSecondsAtThePaceOfItsHandshakes) {
  relays["b"].load = {.full = true, .hellos = 1};
  talk_for(200ms);
  ASSERT_TRUE(control
                  ->write([](World& w) -> Status {
                    for (int i = 0; i < 2000; ++i) WILCO_TRY(create_room(w, {.name = std::to_string(i)}));
                    return {};
                  })
                  .ok());
  control->take_changes();
  control->saved();
  deliver();
  deliver();
  for (int i = 0; i < 2000; ++i) {
    PlacementTable::resize(world().fleet.placements().at(std::to_string(i)), 50);
    world().state.rooms.at(std::to_string(i)).connected = 5;
  }
  const std::set<std::string>& left = world().fleet.relays().find("a")->workers[0].rooms;
  ASSERT_EQ(left.size(), 2001);
  relays["b"].load.full = false;
  relays["a"].hello.draining = true;
  talk_for(3s);
  EXPECT_GT(left.size(), 400) << "a worker admits 2,500 players a second";
  talk_for(1400ms);
  EXPECT_THAT(left, IsEmpty());
}

}  // namespace
}  // namespace wilco::control
