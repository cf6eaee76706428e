#include <fmt/core.h>

#include "services/control/core/nets.h"
#include "services/control/core/rooms.h"
#include "tests/unit/control_core/harness.h"

namespace wilco::control {
namespace {

class Feeds : public ControlTest {
 protected:
  static constexpr int kLargeRoom = 150;  // Sessions, of 80 KiB each.

  Feeds() { attach("a"); }

  static std::string player(int number) { return fmt::format("p{:04}", number); }

  // These skip the store, which would only make the test slow.
  template <typename Command>
  void write_unstored(const Command& command) {
    ASSERT_EQ(error_of(control->write(command)), "no error");
    written = control->write_revision();
    control->take_changes();
    control->saved();
  }
  void fill_large_room() {
    model::Session session;
    for (int i = 0; i < 1000; ++i) session.blocked_players.push_back(fmt::format("{:064}", i));
    for (int i = 0; i < kLargeRoom; ++i) {
      session.player = player(i);
      write_unstored([&](World& w) { return admit(w, "large", {session}); });
    }
    deliver_all();
  }
  void deliver_all() {
    for (int round = 0; round < 20; ++round) deliver();
  }
  void restart_relay() {
    control->relay_lost("a");
    relays["a"] = {.hello = relays["a"].hello};
    ++relays["a"].hello.instance;
    ASSERT_TRUE(control->relay_hello(relays["a"].hello).ok());
    deliver();
  }
  void expect_relay_to_agree(const std::string& room) {
    const auto& sessions = world().state.rooms.at(room).sessions;
    ASSERT_EQ(held(room).sessions.size(), sessions.size());
    for (const auto& [name, record] : sessions) {
      EXPECT_EQ(seen(room, name).id, record.session.id);
      EXPECT_EQ(seen(room, name).team, record.session.team);
    }
  }
};

TEST_F(Feeds, ALargeRoomIsSentALittleAtATimeAndAfterTheSmallOnes) {
  fill_large_room();
  write_unstored([](World& w) { return admit(w, "small", {{.player = "ann"}}); });
  restart_relay();
  EXPECT_TRUE(relays["a"].rooms.contains("small"));
  EXPECT_FALSE(relays["a"].rooms.contains("large") || applied("large"));
  deliver_all();
  expect_relay_to_agree("large");
  EXPECT_TRUE(applied("large"));
  EXPECT_LT(relays["a"].largest_feed, 3 << 20);
}

TEST_F(Feeds, ChangesDuringALoadAreInTheRoomThatArrives) {
  fill_large_room();
  restart_relay();
  for (const int number : {0, kLargeRoom - 4}) {
    const SessionSpec blue{{.player = player(number), .team = "blue"}};
    write_unstored([&](World& w) { return update_session(w, "large", blue, SessionMask().set(kTeam)); });
    write_unstored([&](World& w) { return remove_session(w, "large", player(number + 1)); });
    write_unstored([&](World& w) { return admit(w, "large", {{.player = player(number + 2)}}); });
    write_unstored([&](World& w) { return impose(w, {{Sanction::kMute, "large", player(number + 3)}}); });
    deliver();
    EXPECT_FALSE(applied("large"));
  }
  deliver_all();
  expect_relay_to_agree("large");
  EXPECT_EQ(seen("large", player(3)).muted_for, model::kUntilLifted);
  EXPECT_TRUE(applied("large"));
}

TEST_F(Feeds, ARelayKeepsItsRoomsButCountsControlAsLostUntilTheyAreSentAgain) {
  fill_large_room();
  relays["a"].hello.rooms = {{"large", 0, held("large").epoch}};
  ASSERT_TRUE(control->relay_hello(relays["a"].hello).ok());
  deliver();
  EXPECT_TRUE(relays["a"].rooms.contains("large") && relays["a"].lease_lapsed);
  deliver_all();
  EXPECT_FALSE(relays["a"].lease_lapsed);
  EXPECT_TRUE(applied(""));
}

TEST_F(Feeds, ARoomThatIsMadeAgainInMidLoadKeepsNothingOfTheFirst) {
  fill_large_room();
  restart_relay();
  write_unstored([](World& w) { return delete_room(w, "large"); });
  write_unstored([](World& w) { return admit(w, "large", {{.player = "ann"}}); });
  deliver_all();
  expect_relay_to_agree("large");
}

TEST_F(Feeds, ACongestedRelayIsSentOnlyTheLatestAndConfirmsNothingMeanwhile) {
  join("r", {.player = "ann"});
  control->relay_congested("a", true);
  for (const char* team : {"red", "green", "blue"})
    ASSERT_TRUE(change("r", {.player = "ann", .team = team}, {kTeam}).ok());
  pass(1s);
  EXPECT_EQ(seen("r", "ann").team, "");
  EXPECT_FALSE(applied("r"));
  control->relay_congested("a", false);
  cycle();
  EXPECT_EQ(seen("r", "ann").team, "blue");
  EXPECT_TRUE(applied("r"));
}

TEST_F(Feeds, RoomsShareOneDefaultTableAndAnEarlierReleaseGetsCopiesInBoundedFeeds) {
  relays_are_extended = false;
  attach("old");
  for (int i = 0; i < 200; ++i)
    write_unstored([&](World& w) { return admit(w, player(i), {{.player = "ann"}}); });
  model::Net crew = model::make_net("crew", model::NetKind::kPrivate);
  for (int i = 0; i < 1000; ++i) crew.members.push_back(fmt::format("{:064}", i));
  write_unstored([&](World& w) { return set_default_nets(w, {crew}); });
  for (const int i : {0, 1})
    write_unstored(
        [&](World& w) { return update_net_members(w, player(i), "crew", {"ann"}, {crew.members[0]}); });
  deliver_all();

  ASSERT_TRUE(applied(""));
  ASSERT_EQ(relays["a"].rooms.size(), 100);
  const auto table = relays["a"].rooms.begin()->second.shared_nets;
  ASSERT_NE(table, nullptr);
  for (const auto& [name, room] : relays["a"].rooms) EXPECT_EQ(room.shared_nets, table);
  for (const auto& [name, room] : world().state.rooms)
    EXPECT_EQ(held(name).nets, nets_of(world().state, room));
  EXPECT_LT(relays["a"].largest_feed, 200 << 10);
  EXPECT_LT(relays["old"].largest_feed, 3 << 20);
}

}  // namespace
}  // namespace wilco::control
