#include "tests/unit/control_core/harness.h"

namespace wilco::control {
namespace {

// Room "r" is on the only relay, "a".
class RelayIdentity : public ControlTest {
 protected:
  RelayIdentity() {
    attach("a");
    join("r", {.player = "ann"});
    first = relays.at("a");
  }

  // A second process takes the name "a", while the first is out of control's sight.
  void attach_namesake(const std::string& host, bool name_was_refused) {
    relays["a"] = {.hello = {.name = "a",
                             .instance = 2,
                             .workers = {{{host, 7400}}},
                             .extended = true,
                             .name_was_refused = name_was_refused}};
    reattach("a");
  }

  std::string bring_back_first() {
    first.hello.rooms = {{"r", 0, first.rooms.at("r").epoch}};
    const auto listed = control->relay_hello(first.hello);
    EXPECT_EQ(error_of(listed), "no error");
    if (!listed.ok()) return {};
    relays[*listed] = first;
    cycle();
    return *listed;
  }

  void fall_silent(const std::string& relay) {
    relays.at(relay).reporting = false;
    pass(2200ms);
  }
  void ban_ann() { sanction({Sanction::kBan, "r", "ann"}); }

  FakeRelay first;
};

TEST_F(RelayIdentity, ANewLeaderWaitsForTheProcessAndNotForTheName) {
  restart();
  attach_namesake("elsewhere", true);
  ban_ann();
  pass(1s);
  EXPECT_FALSE(applied("r"));

  const std::string listed = bring_back_first();
  EXPECT_THAT(listed, ::testing::StartsWith("a~"));
  EXPECT_THAT(relays.at(listed).rooms.at("r").sessions, IsEmpty());
  EXPECT_TRUE(applied("r"));
  EXPECT_THAT(world().fleet.take_log().warnings, ElementsAre(HasSubstr("give each its own --name")));
}

TEST_F(RelayIdentity, ARelayThatLostItsNameInAStallStillLearnsOfABan) {
  fall_silent("a");
  attach_namesake("elsewhere", true);
  ban_ann();
  pass(20s);
  EXPECT_FALSE(applied("r")) << "its players know of no other relay to ask";

  const std::string listed = bring_back_first();
  EXPECT_THAT(relays.at(listed).rooms.at("r").sessions, IsEmpty());
  EXPECT_EQ(relays.at(listed).placements.at("r").addresses.at(0).host, "elsewhere");
  EXPECT_TRUE(applied("r"));
}

TEST_F(RelayIdentity, TheSameAddressProvesARestartUnlessBothRanAtOnce) {
  control->relay_lost("a");
  attach_namesake("a", true);
  ban_ann();
  EXPECT_FALSE(applied("r"));
  pass(5500ms);
  EXPECT_TRUE(applied("r"));
  EXPECT_EQ(world().fleet.relays().all().size(), 1);

  control->relay_lost("a");
  attach("a");
  sanction({Sanction::kMute, "r", "bob"});
  EXPECT_TRUE(applied("r"));
}

TEST_F(RelayIdentity, ASilentRelayIsWaitedOutOnlyIfItsPlayersCanAskAnother) {
  attach("b");
  fall_silent("a");
  ban_ann();
  pass(5500ms);
  EXPECT_TRUE(applied("r"));

  fall_silent("b");
  attach("c");
  sanction({Sanction::kMute, "r", "bob"});
  pass(30s);
  EXPECT_FALSE(applied("r") || applied(""));
  EXPECT_THAT(world().fleet.take_log().warnings, ElementsAre(HasSubstr("wilcoctl relay drain")));
  ASSERT_TRUE(world().fleet.order_drain("b", true).ok());
  pass(5500ms);
  EXPECT_TRUE(applied("r") && applied(""));
}

TEST_F(RelayIdentity, ANewStreamFromTheSameProcessMovesNothing) {
  attach("b");
  const model::Epoch before = held("r").epoch;
  reattach("a");
  EXPECT_EQ(home_of("r"), "a");
  EXPECT_EQ(held("r").epoch, before);
  EXPECT_LE(control->highest_term_seen(), term);
}

TEST_F(RelayIdentity, ALeaderThatWasGivenAUsedTermGivesWayAndFeedsNobody) {
  relays["a"].rooms.clear();
  --term;
  restart();
  const model::Revision before = relays["a"].revision;
  reattach("a");
  EXPECT_GT(control->highest_term_seen(), term);
  EXPECT_EQ(relays["a"].revision, before);

  term = control->highest_term_seen();
  restart();
  reattach("a");
  ban_ann();
  EXPECT_TRUE(applied("r"));
}

TEST_F(RelayIdentity, AnEarlierReleaseShowsAUsedTermByWhatItAcknowledges) {
  relays_are_extended = false;
  attach("b");
  control->relay_report("b", {.applied = model::stamp<model::Revision>(term, 1000)});
  EXPECT_GT(control->highest_term_seen(), term);
}

TEST_F(RelayIdentity, ADrainOrderOutlivesControlButNotTheRelay) {
  ASSERT_TRUE(world().fleet.order_drain("a", true).ok());
  cycle();
  restart();
  reattach("a");
  EXPECT_EQ(world().fleet.relays().draining_count(), 1);
  control->relay_lost("a");
  attach("a");
  EXPECT_EQ(world().fleet.relays().draining_count(), 0);
}

}  // namespace
}  // namespace wilco::control
