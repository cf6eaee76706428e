#include "libs/wire/token.h"
#include "services/control/core/keys.h"
#include "services/control/core/nets.h"
#include "services/control/core/presence.h"
#include "services/control/core/room_state.h"
#include "services/control/core/rooms.h"
#include "tests/unit/control_core/harness.h"

namespace wilco::control {
namespace {

class Sessions : public ControlTest {
 protected:
  Sessions() { attach("a"); }

  void add_party(std::vector<std::string> members = {}) {
    model::Net party = model::make_net("party", model::NetKind::kPrivate);
    party.members = std::move(members);
    ASSERT_TRUE(write([&](World& w) { return create_room(w, {.name = "r", .nets = {{party}}}); }).ok());
  }
  MoveOutcome stream(const std::string& player, double x, std::optional<WallTime> time = {}) {
    const MoveOutcome outcome = PositionBatch(world(), "r", time).move(player, {x, 0, 0});
    cycle();
    return outcome;
  }
  bool has(const std::string& room) { return world().state.rooms.contains(room); }
};

TEST_F(Sessions, ARetryGivesTheSameTokenEvenAfterARestartWithAnotherFleet) {
  const auto request = [](World& w) { return admit(w, "r", {{.player = "ann"}}, "request-1"); };
  const std::string token = *write(request);
  restart();
  attach("b");
  EXPECT_EQ(*write(request), token);
  EXPECT_NE(join("r", {.player = "ann"}), token);
}

TEST_F(Sessions, AdmittingAgainVoidsTheOldSessionAndKeepsTheMute) {
  const wire::Token first = *wire::parse_token(join("r", {.player = "ann"}));
  sanction({Sanction::kMute, "r", "ann"});
  join("r", {.player = "ann"});
  EXPECT_EQ(relays["a"].ended.at(0).id, first.session);
  EXPECT_EQ(relays["a"].ended.at(0).reason, model::CloseReason::kReplaced);
  EXPECT_EQ(seen("r", "ann").muted_for, model::kUntilLifted);
}

TEST_F(Sessions, NoFeedReachesATokensRevisionBeforeItsSessionIsSaved) {
  const auto token = control->write([](World& w) { return admit(w, "r", {{.player = "ann"}}); });
  control->set_time(now += 600ms, wall += 600ms);
  deliver();
  EXPECT_LT(relays["a"].revision, wire::parse_token(*token)->issued);
  EXPECT_THAT(relays["a"].rooms, IsEmpty());
  cycle();
  EXPECT_EQ(relays["a"].revision, wire::parse_token(*token)->issued);
  EXPECT_EQ(seen("r", "ann").callsign, "ann");
}

TEST_F(Sessions, AChangeOfTeamEndsFormationsAndPrivateNetsForGood) {
  add_party({"ann"});
  join("r", {.player = "ann", .team = "red", .formation = "viper"});
  ASSERT_TRUE(write([](World& w) {
                return update_formations(w, "r", {{{.id = "cobra", .anchor = "ann"}}}, {});
              }).ok());
  ASSERT_TRUE(change("r", {.player = "ann", .team = "blue"}, {kTeam}).ok());
  EXPECT_EQ(seen("r", "ann").formation, "");
  EXPECT_EQ(held("r").formations.at("cobra").anchor, "");
  EXPECT_FALSE(held("r").formations.contains("viper"));
  ASSERT_TRUE(write([](World& w) {
                return set_room_state(w, {"r", "", {{{.player = "ann", .team = "blue"}}}});
              }).ok());
  EXPECT_THAT(held("r").nets.at(0).members, IsEmpty());

  ASSERT_TRUE(change("r", {.player = "ann", .team = "red", .formation = "hawk"}, {kTeam, kFormation}).ok());
  EXPECT_EQ(seen("r", "ann").formation, "hawk");
}

TEST_F(Sessions, EditingAPrivateNetKeepsThoseWhoJoinedIt) {
  add_party();
  join("r", {.player = "ann"}, {"party"});
  model::NetTable louder = *world().state.rooms.at("r").record.nets;
  louder[0].profile.gain = 2;
  ASSERT_TRUE(write([&](World& w) { return set_room_nets(w, "r", louder); }).ok());
  EXPECT_THAT(held("r").nets.at(0).members, ElementsAre("ann"));
  ASSERT_TRUE(write([](World& w) { return remove_session(w, "r", "ann"); }).ok());
  EXPECT_THAT(held("r").nets.at(0).members, IsEmpty());
}

TEST_F(Sessions, ARelayThatTakesNoMembershipsIsSentTheTable) {
  relays["a"].hello.takes_memberships = false;
  reattach("a");
  add_party();
  join("r", {.player = "ann"}, {"party"});
  EXPECT_THAT(held("r").nets.at(0).members, ElementsAre("ann"));
}

TEST_F(Sessions, ASplitIsOneStepAndABadOneIsNone) {
  for (const char* player : {"ann", "bob", "cat"}) join("r", {.player = player, .formation = "viper"});
  using enum model::FormationLevel;
  std::vector<FormationSpec> split{{{"one", kElement, "viper", "ann"}, {"bob"}},
                                   {{"two", kElement, "viper"}, {"cat", "nobody"}}};
  const auto apply = [&](World& w) { return update_formations(w, "r", split, {}); };
  const auto before = disk;
  EXPECT_THAT(error_of(write(apply)), HasSubstr("\"nobody\" has no session"));
  EXPECT_EQ(disk, before);
  EXPECT_EQ(seen("r", "bob").formation, "viper");
  split[1] = {{"two", kFlight, "viper"}, {"cat"}};
  EXPECT_THAT(error_of(write(apply)), HasSubstr("a parent of a higher level"));
  split[1].formation.level = kElement;
  ASSERT_TRUE(write(apply).ok());
  EXPECT_EQ(seen("r", "bob").formation, "one");
  EXPECT_EQ(seen("r", "cat").formation, "two");
}

TEST_F(Sessions, SettingTheWholeStateKeepsTokensMutesKicksAndBans) {
  const std::string ann = join("r", {.player = "ann", .team = "red"});
  for (const char* player : {"bob", "cat", "gone"}) join("r", {.player = player});
  sanction({Sanction::kMute, "r", "ann"});
  sanction({Sanction::kBan, "r", "bob"});
  ASSERT_TRUE(write([](World& w) { return kick(w, "r", "cat", ""); }).ok());
  const RoomState wanted{
      "r",
      "",
      {{{.player = "ann", .team = "blue"}}, {{.player = "bob"}}, {{.player = "cat"}}, {{.player = "dan"}}}};
  const auto admissions = *write([&](World& w) { return set_room_state(w, wanted); });
  EXPECT_EQ(admissions[0].token, ann);
  EXPECT_THAT(admissions[1].refusal, HasSubstr("banned"));
  EXPECT_THAT(admissions[2].refusal, HasSubstr("kicked"));
  EXPECT_THAT(held("r").sessions, ElementsAre(::testing::Key("ann"), ::testing::Key("dan")));
  EXPECT_EQ(seen("r", "ann").team, "blue");
  EXPECT_EQ(seen("r", "ann").muted_for, model::kUntilLifted);
}

TEST_F(Sessions, AMuteForAllRoomsKeepsToItsPrefixAndExpires) {
  join("eu-1", {.player = "ann"});
  join("us-1", {.player = "ann"});
  sanction({Sanction::kMute, "", "ann", "eu-"}, wall + 3s);
  join("eu-2", {.player = "ann"});
  EXPECT_EQ(seen("eu-1", "ann").muted_for, 3s);
  EXPECT_EQ(seen("eu-2", "ann").muted_for, 3s);
  EXPECT_EQ(seen("us-1", "ann").muted_for, 0s);
  EXPECT_FALSE(*write([](World& w) { return lift(w, {Sanction::kMute, "", "ann", "eu-1"}); }));
  pass(4s);
  EXPECT_THAT(world().state.restrictions, IsEmpty());
  EXPECT_EQ(events.back().kind, Event::Kind::kUnmuted);
}

TEST_F(Sessions, AnOlderPositionNeverWinsAndAClearedOneIsNotRevived) {
  join("r", {.player = "ann", .coordinates = {{1, 0, 0}}});
  EXPECT_EQ(stream("ann", 2, WallTime(20s)), MoveOutcome::kAccepted);
  EXPECT_EQ(stream("ann", 3, WallTime(19s)), MoveOutcome::kStale);
  EXPECT_EQ(stream("ann", std::nan("")), MoveOutcome::kInvalid);
  EXPECT_EQ(stream("bob", 3), MoveOutcome::kUnknown);
  EXPECT_EQ(seen("r", "ann").coordinates->x, 2);
  ASSERT_TRUE(change("r", {.player = "ann"}, {kPosition}).ok());
  EXPECT_EQ(stream("ann", 4), MoveOutcome::kWithoutPosition);
  EXPECT_FALSE(seen("r", "ann").has_position);
}

TEST_F(Sessions, ACongestedRelayGetsOnlyTheLatestPosition) {
  join("r", {.player = "ann", .coordinates = {{1, 0, 0}}});
  stream("ann", 2);
  control->relay_congested("a", true);
  stream("ann", 3);
  stream("ann", 4);
  EXPECT_EQ(seen("r", "ann").coordinates->x, 2);
  control->relay_congested("a", false);
  cycle();
  EXPECT_EQ(seen("r", "ann").coordinates->x, 4);
}

TEST_F(Sessions, ARestartKeepsAFixedPositionAndDoesNotUndoAStreamedOne) {
  join("r", {.player = "tower", .coordinates = {{1, 0, 0}}});
  join("r", {.player = "ann", .coordinates = {{1, 0, 0}}});
  stream("ann", 500);
  restart();
  reattach("a");
  EXPECT_EQ(seen("r", "ann").coordinates->x, 500);
  restart();
  attach("a");
  EXPECT_EQ(seen("r", "tower").coordinates->x, 1);
}

TEST_F(Sessions, WhatCouldNotBeSavedNeverReachesARelayWhilePositionsDo) {
  join("r", {.player = "ann", .coordinates = {{1, 0, 0}}});
  ASSERT_TRUE(control->write([](World& w) { return delete_room(w, "r"); }).ok());
  control->take_changes();
  deliver();
  control->not_saved();
  PositionBatch(world(), "r", {}).move("ann", {7, 0, 0});
  deliver();
  EXPECT_THAT(relays["a"].ended, IsEmpty());
  EXPECT_EQ(seen("r", "ann").coordinates->x, 7);
  EXPECT_THAT(control->take_events(), IsEmpty());
}

TEST_F(Sessions, IdleSessionsAndThenTheirRoomExpire) {
  ASSERT_TRUE(write([](World& w) { return create_room(w, {.name = "lobby"}); }).ok());
  join("r", {.player = "idle"});
  join("r", {.player = "talker"});
  const model::SessionEvent alive{model::SessionEvent::Kind::kLinkQuality, seen("r", "talker").id,
                                  held("r").epoch};
  for (int i = 0; i < 61; ++i) {
    EXPECT_EQ(held("r").sessions.size(), i < 60 ? 2 : 1);
    control->relay_report("a", {.events = {alive}});
    pass(10s);
  }
  pass(9min);
  EXPECT_EQ(held("r").sessions.size(), 1);
  pass(10min);
  EXPECT_THAT(held("r").sessions, IsEmpty());
  pass(2min);
  EXPECT_FALSE(has("r"));
  EXPECT_THAT(relays["a"].rooms, ElementsAre(::testing::Key("lobby")));
}

TEST_F(Sessions, NothingExpiresThroughAnOutageOrWhileTheGameStreams) {
  join("r", {.player = "ann"});
  control->relay_lost("a");
  pass(15min);
  reattach("a");
  pass(8min);
  stream("somebody", 0);
  pass(8min);
  control->set_time(now += 1h, wall += 1h);
  pass(8min);
  EXPECT_EQ(held("r").sessions.size(), 1);
}

TEST_F(Sessions, LimitsAndBadInputAreNamedAndLeaveNothing) {
  options.limits = {.sessions_per_room = 1, .rooms = 2};
  restart();
  reattach("a");
  join("r", {.player = "ann"});
  const auto refusal = [&](const std::string& room, const model::Session& session) {
    return error_of(write([&](World& w) { return admit(w, room, {session}); }));
  };
  EXPECT_THAT(refusal("r", {.player = "bob"}), HasSubstr("--max-sessions-per-room"));
  EXPECT_THAT(refusal("s", {.player = std::string(65, 'x')}), HasSubstr("the limit is 64"));
  EXPECT_THAT(refusal("s", {.player = "bob", .callsign = "\xff"}), HasSubstr("UTF-8"));
  EXPECT_THAT(refusal("s", {.player = "bob", .coordinates = {{INFINITY, 0, 0}}}), HasSubstr("finite"));
  EXPECT_FALSE(has("s") || world().fleet.placements().all().contains("s"));
  join("s", {.player = "bob"});
  EXPECT_THAT(refusal("t", {.player = "bob"}), HasSubstr("--max-rooms"));
}

TEST_F(Sessions, ANewSecretWaitsForEveryRelayAndAnOldOneForItsLastSession) {
  const auto secret_for = [&](const char* player) {
    return wire::parse_token(join("r", {.player = player}))->secret_id;
  };
  attach("b").acknowledging = false;
  ASSERT_EQ(*write([](World& w) { return Result<std::uint32_t>(rotate_secret(w)); }), 2);
  EXPECT_EQ(secret_for("ann"), 1);
  relays["b"].acknowledging = true;
  pass(1s);
  EXPECT_EQ(secret_for("bob"), 2);
  EXPECT_EQ(relays["b"].secrets.size(), 2);
  EXPECT_EQ(secret_for("ann"), 2);
  pass(1s);
  EXPECT_EQ(relays["b"].secrets.size(), 1);
}

// Whatever is asked, and whatever fails, deltas leave a relay with what a snapshot from disk would give.
TEST_F(Sessions, DeltasAgreeWithTheDiskUnderRandomCommands) {
  const std::vector<std::string> players{"ann", "bob", "cat", "dan"};
  const std::vector<std::string> names{"", "one", "two"};
  const auto spec = [&] {
    SessionSpec made{
        {.player = random.pick(players), .team = random.pick(names), .formation = random.pick(names)}};
    if (random.chance(0.5)) made.session.coordinates = {random.unit(), 0, 0};
    if (random.chance(0.3)) made.private_nets = {"party"};
    return made;
  };
  const auto formation = [&] {
    return FormationSpec{{random.pick(names), model::FormationLevel(random.below(3)), random.pick(names),
                          random.pick(players)},
                         {random.pick(players)}};
  };
  const auto key = [&] {
    return RestrictionKey{Sanction(random.below(2)), random.chance(0.5) ? "r" : "", random.pick(players)};
  };
  const model::NetTable party{model::make_net("party", model::NetKind::kPrivate)};
  const auto as_status = [](const auto& result) { return result.ok() ? Status() : result.error(); };
  const std::vector<std::function<Status(World&)>> commands{
      [&](World& w) { return as_status(admit(w, "r", spec())); },
      [&](World& w) { return as_status(admit_all(w, "r", {spec(), spec()}, "", "")); },
      [&](World& w) { return update_session(w, "r", spec(), random.below(512)); },
      [&](World& w) { return remove_session(w, "r", random.pick(players)); },
      [&](World& w) { return kick(w, "r", random.pick(players), ""); },
      [&](World& w) { return update_formations(w, "r", {formation()}, {random.pick(names)}); },
      [&](World& w) {
        return as_status(set_room_state(w, {"r", "", {spec(), spec()}, {formation()}, party}));
      },
      [&](World& w) {
        return set_room_nets(w, "r", random.chance(0.8) ? std::optional(party) : std::nullopt);
      },
      [&](World& w) {
        return random.chance(0.3) ? as_status(impose(w, {key()})) : as_status(lift(w, key()));
      },
      [&](World& w) { return random.chance(0.2) ? delete_room(w, "r") : Status(); },
  };
  for (int round = 0; round < 300; ++round) {
    for (int i = 0; i < 12; ++i) {
      std::ignore = control->write(random.pick(commands));
      if (random.chance(0.1)) control->not_saved();
      if (random.chance(0.4)) cycle();
    }
    join("r", {.player = "eve"});
    const FakeRelay::Held from_deltas = held("r");
    restart();
    attach("a");
    ASSERT_EQ(held("r").sessions, from_deltas.sessions) << round;
    ASSERT_EQ(held("r").formations, from_deltas.formations) << round;
    ASSERT_EQ(held("r").nets, from_deltas.nets) << round;
    for (const auto& [player, session] : held("r").sessions) {
      ASSERT_TRUE(session.formation.empty() || held("r").formations.contains(session.formation)) << round;
    }
  }
}

}  // namespace
}  // namespace wilco::control
