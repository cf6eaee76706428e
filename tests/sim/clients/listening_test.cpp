#include "tests/sim/clients/match.h"

namespace wilco::sim {
namespace {

using Listening = Match;

TEST_F(Listening, AToneOnAWiredLinkIsHeardWholeAndSoon) {
  WholeClient& ann = enter("ann", "blue");
  WholeClient& bob = enter("bob", "blue");
  bob.heard.clear();
  press_and_say(ann, sine(kPublicHz, 2000));
  const auto first = std::ranges::find_if(bob.heard, [](float sample) { return sample > 0.05; });
  EXPECT_LT(dsp::to_duration(first - bob.heard.begin()), 150ms);
  EXPECT_NEAR(tone_ms(bob.heard, kPublicHz), 2000, 80);
  EXPECT_EQ(bob->stats().frames_received, ann->stats().frames_sent);
  EXPECT_EQ(bob->stats().frames_concealed, 0U);
}

TEST_F(Listening, LossOnTheListenersLinkMakesTheTalkerSendFec) {
  WholeClient& ann = enter("ann", "blue");
  WholeClient& bob = enter("bob", "blue", for_tones(), kLossy);
  press_and_say(ann, testing::slice(testing::reading(), 0, 8000));
  EXPECT_LT(bob->stats().frames_received, ann->stats().frames_sent);
  EXPECT_GT(bob->stats().frames_recovered, 5U);
  EXPECT_THAT(bob.nets_heard(), ElementsAre("team"));
}

TEST_F(Listening, AfterAStallATalkersNextCallWaitsForTheirLast) {
  WholeClient& ann = enter("ann", "blue");
  WholeClient& bob = enter("bob", "blue");
  stage.world.after(400ms, [&] { bob.network().down.stalled_until = stage.world.now() + 1200ms; });
  press_and_say(ann, sine(kSecretHz, 1000));
  press_and_say(ann, sine(kPublicHz, 1000));
  run(2s);
  EXPECT_NEAR(tone_ms(bob.heard, kSecretHz), 1050, 120);
  EXPECT_NEAR(tone_ms(bob.heard, kPublicHz), 1000, 80);
  EXPECT_LT(testing::peak(bob.heard), 0.4) << "the two were heard at once";
  EXPECT_EQ(bob->stats().frames_dropped, 0U);
}

TEST_F(Listening, AMoveInMidCallCannotBeHeard) {
  WholeClient& ann = enter("ann", "blue");
  WholeClient& bob = enter("bob", "blue");
  stage.world.after(500ms, [&] { stage.move_room(stage.b); });
  press_and_say(ann, sine(kPublicHz, 3000));
  EXPECT_EQ(bob.told<sdk::Connected>().back().relay, "b");
  EXPECT_THAT(bob.nets_heard(), ElementsAre("team"));
  EXPECT_NEAR(tone_ms(bob.heard, kPublicHz), 3000, 100);
  EXPECT_EQ(bob->stats().frames_concealed, 0U);
}

TEST_F(Listening, FramesThatOvertakeTheirNetsBriefingSoundAsThatNetDoes) {
  WholeClient& ann = enter("ann", "blue");
  WholeClient& bob = enter("bob", "blue", for_tones(), {.delay = 80ms});
  model::Net quiet = model::make_net("quiet", model::NetKind::kGlobal);
  quiet.profile.gain = 0.25;
  bob.network().down.profile.loss = 1;
  stage.update({.nets = {{quiet}}});
  run(15ms);
  bob.network().down.profile.loss = 0;
  sdk::or_throw(ann->say({"quiet", recording_of(sine(kPublicHz, 1000))}, 1s));
  until([&] { return bob->stats().frames_received > 0; });
  ASSERT_NE(bob->nets().at(0).id, "quiet") << "the briefing came first";
  run(2s);

  EXPECT_THAT(bob.nets_heard(), ElementsAre("quiet"));
  EXPECT_EQ(bob.told<sdk::TransmissionStarted>().at(0).talker.subtitle, "[quiet] ann…");
  EXPECT_LT(testing::peak(bob.heard), 0.07);
  EXPECT_GT(tone_ms(bob.heard, kPublicHz, 0.02F), 850);
}

TEST_F(Listening, ATalkerWhoFindsEveryVoiceTakenIsHeardOnceOneIsFree) {
  sdk::ClientOptions one_voice = for_tones();
  one_voice.max_talkers = 1;
  WholeClient& ann = enter("ann", "blue");
  WholeClient& cat = enter("cat", "blue");
  WholeClient& bob = enter("bob", "blue", one_voice);
  sdk::or_throw(ann->say({"", recording_of(sine(kSecretHz, 500))}, 1s));
  run(200ms);
  press_and_say(cat, sine(kPublicHz, 2000));
  EXPECT_NEAR(tone_ms(bob.heard, kSecretHz), 500, 40);
  EXPECT_GT(tone_ms(bob.heard, kPublicHz), 1400);
}

TEST_F(Listening, AGameThatFallsBehindOnEventsStillLearnsHowEachSpeechAndTransmissionEnded) {
  WholeClient& ann = enter("ann", "blue");
  WholeClient& bob = enter("bob", "blue");
  sdk::or_throw(ann->say({"", recording_of(sine(kPublicHz, 200))}, 1s));
  until([&] { return !bob.nets_heard().empty(); });
  ann.reading_events = bob.reading_events = false;
  run(1s);
  for (int i = 0; i < 4200; ++i) {
    stage.update({.voice_enabled = i % 2 == 1});
    run(25ms);
  }
  ann.reading_events = bob.reading_events = true;
  run(20ms);
  ASSERT_GT(ann->stats().events_dropped, 0U);
  EXPECT_EQ(ann.told<sdk::SpeechEnded>().size(), 1U);
  EXPECT_EQ(bob.told<sdk::TransmissionEnded>().size(), 1U);
}

}  // namespace
}  // namespace wilco::sim
