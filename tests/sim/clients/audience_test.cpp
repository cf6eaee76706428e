// A player's words go only to the audience that they last knew of.

#include "tests/sim/clients/match.h"

namespace wilco::sim {
namespace {

// Ann and Bob are blue, and Eve is red. The default net is `party`, which Eve is not on; next comes `all`.
struct Party : Match {
  Party() { set_nets(party({"ann", "bob"})); }

  static model::Net party(std::vector<std::string> members, model::NetKind kind = model::NetKind::kPrivate) {
    model::Net net = model::make_net("party", kind);
    net.is_default = true;
    net.members = std::move(members);
    return net;
  }

  void set_nets(const std::optional<model::Net>& first) {
    model::NetTable nets{model::make_net("all", model::NetKind::kGlobal)};
    if (first) nets.insert(nets.begin(), *first);
    stage.update({.nets = nets});
  }

  void take_ann_off() { stage.update({.memberships = {{"party", "ann", false}}}); }
};

TEST_F(Party, AKeyPressedAfterLeavingTheDefaultNetIsRefused) {
  WholeClient& ann = enter("ann", "blue");
  WholeClient& eve = enter("eve", "red");
  take_ann_off();
  run(500ms);
  press_and_say(ann, sine(kSecretHz, 300));
  EXPECT_THAT(eve.nets_heard(), IsEmpty());
  EXPECT_EQ(ann->hud().selected_net, "party");
  EXPECT_EQ(ann.told<sdk::Refused>().at(0).reason, sdk::Refusal::kNotMember);

  sdk::or_throw(ann->select_net(""));
  press_and_say(ann, sine(kPublicHz, 300));
  EXPECT_THAT(eve.nets_heard(), ElementsAre("all"));
}

TEST_F(Party, TheDefaultStandsThroughARejoinWithTheSameToken) {
  WholeClient& ann = enter("ann", "blue");
  WholeClient& eve = enter("eve", "red");
  ann->leave();
  take_ann_off();
  join_and_wait(ann, tokens["ann"]);
  press_and_say(ann, sine(kSecretHz, 300));
  EXPECT_THAT(eve.nets_heard(), IsEmpty());
}

TEST_F(Party, ASelectedNetStandsThroughARejoinWithTheSameToken) {
  model::Net second = party({"ann", "bob"});
  second.is_default = false;
  stage.update({.nets = {{model::make_net("all", model::NetKind::kGlobal), second}}});
  WholeClient& ann = enter("ann", "blue");
  WholeClient& bob = enter("bob", "blue");
  sdk::or_throw(ann->select_net("party"));
  join_and_wait(ann, tokens["ann"]);
  press_and_say(ann, sine(kSecretHz, 300));
  EXPECT_THAT(bob.nets_heard(), ElementsAre("party"));
}

TEST_F(Party, ADefaultWithNoNewListenersIsFollowed) {
  set_nets(std::nullopt);
  WholeClient& ann = enter("ann", "blue");
  WholeClient& bob = enter("bob", "blue");
  EXPECT_EQ(ann->hud().selected_net, "all");
  set_nets(party({"ann", "bob"}));
  run(200ms);
  press_and_say(ann, sine(kSecretHz, 300));
  EXPECT_THAT(bob.nets_heard(), ElementsAre("party"));
}

TEST_F(Party, TheSecondKeyDoesNotMoveToAnotherFlightNet) {
  model::Net element = model::make_net("element", model::NetKind::kFlight);
  model::Net package = model::make_net("package", model::NetKind::kFlight);
  element.scope = model::FormationLevel::kElement;
  package.scope = model::FormationLevel::kPackage;
  stage.update({.nets = {{element, package}}});
  WholeClient& ann = enter("ann", "blue");
  stage.update({.nets = {{package}}});
  run(200ms);
  EXPECT_EQ(ann->hud().secondary_net, "element");
}

TEST_F(Party, AChangeToAnotherNetOrToItsOwnSoundLeavesATransmissionAlone) {
  WholeClient& ann = enter("ann", "blue");
  WholeClient& bob = enter("bob", "blue");
  ann.speak(sine(kSecretHz, 1000));
  ann->set_key(sdk::Key::kPrimary, true);
  run(300ms);
  model::Net renamed = party({"ann", "bob", "cat"});
  renamed.name = "Squad";
  stage.update({.nets = {{renamed}}});
  run(1500ms);
  EXPECT_THAT(bob.nets_heard(), ElementsAre("party"));
  EXPECT_NEAR(tone_ms(bob.heard, kSecretHz), 1000, 40);
}

enum class Speaking { kHeldKey, kVox, kOpenMic, kAlwaysOpenMic, kLongPush, kQueuedSpeech };
enum class Change { kTakenOff, kNetRemoved, kNetMadeGlobal, kTeam, kJoin, kLeaveThenJoin, kReplacedThenJoin };

struct InMidSentence : Party, ::testing::WithParamInterface<std::tuple<Speaking, Change>> {
  const Speaking speaking = std::get<0>(GetParam());
  const Change change = std::get<1>(GetParam());

  sdk::ClientOptions talker_options() const {
    sdk::ClientOptions options = for_tones();
    if (speaking == Speaking::kVox) options.settings.key_mode = sdk::KeyMode::kVox;
    if (speaking == Speaking::kOpenMic || speaking == Speaking::kAlwaysOpenMic)
      options.settings.key_mode = sdk::KeyMode::kOpen;
    options.settings.vad = speaking != Speaking::kAlwaysOpenMic;
    return options;
  }

  // Open mic opens only for a voice. This is about two seconds of it with no pause.
  static Pcm sentence() { return testing::slice(testing::reading(), 600, 2600); }

  void start_speaking(WholeClient& ann) const {
    if (speaking == Speaking::kQueuedSpeech) {
      for (int i = 0; i < 2; ++i) sdk::or_throw(ann->say({"", recording_of(sentence())}, 1s));
      return;
    }
    if (speaking == Speaking::kHeldKey || speaking == Speaking::kLongPush)
      ann->set_key(sdk::Key::kPrimary, true);
    ann.pushing = speaking != Speaking::kLongPush;
    if (!ann.pushing) ann.audio().push<float>(sentence());
    ann.speak(sentence());
  }

  // Each leaves Eve in the audience of the net that is now the room's default for Ann.
  void make_change(WholeClient& ann) {
    if (change == Change::kTakenOff) take_ann_off();
    if (change == Change::kNetRemoved) set_nets(std::nullopt);
    if (change == Change::kNetMadeGlobal) set_nets(party({}, model::NetKind::kGlobal));
    if (change == Change::kTeam) stage.change("ann", [](model::Session& session) { session.team = "red"; });
    if (change == Change::kLeaveThenJoin) ann->leave();
    if (change == Change::kReplacedThenJoin) stage.end("ann", model::CloseReason::kReplaced);
    if (change == Change::kLeaveThenJoin || change == Change::kReplacedThenJoin) run(200ms);
    if (change >= Change::kJoin) sdk::or_throw(ann->join(admit("ann-again", "red")));
  }
};

TEST_P(InMidSentence, TheRestOfItReachesNobodyNewAndTheNextOneGoesOut) {
  if (change == Change::kTeam) set_nets(party({}, model::NetKind::kTeam));
  WholeClient& ann = enter("ann", "blue", talker_options());
  WholeClient& bob = enter("bob", "blue");
  WholeClient& eve = enter("eve", "red");
  start_speaking(ann);
  run(500ms);
  ASSERT_GT(bob->stats().frames_received, 5U);
  make_change(ann);
  run(1500ms);
  EXPECT_EQ(eve->stats().frames_received, 0U);

  ann.pushing = true;
  ann->release_keys();
  run(1s);
  EXPECT_LT(testing::peak(eve.heard), 0.005);
  sdk::or_throw(ann->select_net(""));
  start_speaking(ann);
  run(1s);
  EXPECT_GT(testing::peak(eve.heard), 0.05);
}

std::string name_of_case(const ::testing::TestParamInfo<InMidSentence::ParamType>& info) {
  constexpr std::array kWays{"HeldKey", "Vox", "OpenMic", "AlwaysOpenMic", "LongPush", "QueuedSpeech"};
  constexpr std::array kChanges{"TakenOff", "NetRemoved",    "NetMadeGlobal",   "Team",
                                "Join",     "LeaveThenJoin", "ReplacedThenJoin"};
  const auto [speaking, change] = info.param;
  return std::string(kWays.at(std::to_underlying(speaking))) + "_" + kChanges.at(std::to_underlying(change));
}

INSTANTIATE_TEST_SUITE_P(Audiences, InMidSentence,
                         ::testing::Combine(::testing::Values(Speaking::kHeldKey, Speaking::kVox,
                                                              Speaking::kOpenMic, Speaking::kAlwaysOpenMic,
                                                              Speaking::kLongPush, Speaking::kQueuedSpeech),
                                            ::testing::Values(Change::kTakenOff, Change::kNetRemoved,
                                                              Change::kNetMadeGlobal, Change::kTeam,
                                                              Change::kJoin, Change::kLeaveThenJoin,
                                                              Change::kReplacedThenJoin)),
                         name_of_case);

using TeamChange = Match;

TEST_F(TeamChange, TheHeldKeyIsShownRefusedOnceUntilItIsReleased) {
  WholeClient& ann = enter("ann", "blue");
  ann.speak(sine(kSecretHz, 5000));
  ann->set_key(sdk::Key::kPrimary, true);
  run(300ms);
  stage.change("ann", [](model::Session& session) { session.team = "red"; });
  run(500ms);
  EXPECT_EQ(ann->hud().transmitting_on, "team");
  EXPECT_EQ(ann->hud().refusal, sdk::Refusal::kNotMember);
  EXPECT_EQ(ann.told<sdk::Refused>().size(), 1U);
  ann->release_keys();
  EXPECT_EQ(ann->hud().transmitting_on, "");
}

TEST_F(TeamChange, ACallOnANetForEveryoneCarriesOn) {
  WholeClient& ann = enter("ann", "blue");
  WholeClient& eve = enter("eve", "red");
  sdk::or_throw(ann->select_net("atc"));
  stage.world.after(300ms,
                    [&] { stage.change("ann", [](model::Session& session) { session.team = "red"; }); });
  press_and_say(ann, sine(kPublicHz, 1000));
  EXPECT_THAT(eve.nets_heard(), ElementsAre("atc"));
  EXPECT_NEAR(tone_ms(eve.heard, kPublicHz), 1000, 40);
}

TEST_F(TeamChange, OneThatHappensWhileTheRelayIsAwayEndsTheTransmission) {
  WholeClient& ann = enter("ann", "blue");
  WholeClient& eve = enter("eve", "red");
  ann.speak(sine(kSecretHz, 20'000));
  ann->set_key(sdk::Key::kPrimary, true);
  run(300ms);
  ann.network().cannot_reach.insert(stage.b.address());
  stage.a.crash();
  stage.change("ann", [](model::Session& session) { session.team = "red"; });
  stage.move_room(stage.b);
  until([&] { return eve.told<sdk::Connected>().size() == 2; });
  ann.network().cannot_reach.clear();
  until([&] { return ann.told<sdk::Connected>().size() == 2; });
  run(1s);
  EXPECT_EQ(eve->stats().frames_received, 0U);
  EXPECT_EQ(ann->hud().refusal, sdk::Refusal::kNotMember);
}

}  // namespace
}  // namespace wilco::sim
