#include "tests/sim/clients/match.h"

namespace wilco::sim {
namespace {

using KeyedSpeech = Match;

TEST_F(KeyedSpeech, OnlyWhatIsSaidWhileTheKeyIsDownIsHeard) {
  WholeClient& ann = enter("ann", "blue");
  WholeClient& bob = enter("bob", "blue");
  ann.speak(sine(kSecretHz, 5000));
  run(300ms);
  ann->set_key(sdk::Key::kPrimary, true);
  ann.speak(sine(kPublicHz, 5000));
  run(600ms);
  EXPECT_TRUE(ann->hud().transmitting());
  ann->set_key(sdk::Key::kPrimary, false);
  ann.speak(sine(kSecretHz, 5000));
  run(1s);
  EXPECT_NEAR(tone_ms(bob.heard, kPublicHz), 600, 30);
  EXPECT_EQ(tone_ms(bob.heard, kSecretHz), 0);
  EXPECT_EQ(bob.told<sdk::TransmissionEnded>().size(), 1U);
}

TEST_F(KeyedSpeech, TheSecondKeyWinsAndItsLastWordsStayOffTheSelectedNet) {
  WholeClient& ann = enter("ann", "blue");
  WholeClient& bob = enter("bob", "blue");
  WholeClient& eve = enter("eve", "red");
  sdk::or_throw(ann->select_net("atc"));
  sdk::or_throw(ann->set("secondary_net", "team"));
  ann->set_key(sdk::Key::kSecondary, true);
  ann->set_key(sdk::Key::kPrimary, true);
  ann.speak(join({sine(kSecretHz, 700), sine(kPublicHz, 700)}));
  run(500ms);
  ann->set_key(sdk::Key::kSecondary, false);
  run(1500ms);
  EXPECT_THAT(bob.nets_heard(), ElementsAre("team", "atc"));
  EXPECT_EQ(tone_ms(eve.heard, kSecretHz), 0);
  EXPECT_GT(tone_ms(eve.heard, kPublicHz), 500);
}

TEST_F(KeyedSpeech, ATransmissionStaysOnTheNetThatItBeganOn) {
  WholeClient& ann = enter("ann", "blue");
  WholeClient& eve = enter("eve", "red");
  ann.speak(sine(kSecretHz, 5000));
  ann->set_key(sdk::Key::kPrimary, true);
  run(200ms);
  ann->cycle_net();
  run(500ms);
  EXPECT_EQ(ann->hud().selected_net, "atc");
  EXPECT_EQ(ann->hud().transmitting_on, "team");
  ann->release_keys();
  press_and_say(ann, sine(kPublicHz, 300));
  EXPECT_EQ(tone_ms(eve.heard, kSecretHz), 0);
  EXPECT_GT(tone_ms(eve.heard, kPublicHz), 250);
}

TEST_F(KeyedSpeech, AReleaseEndsTheTransmissionThoughTheMicrophoneHasStalled) {
  WholeClient& ann = enter("ann", "blue");
  WholeClient& bob = enter("bob", "blue");
  ann.speak(sine(kPublicHz, 5000));
  ann->set_key(sdk::Key::kPrimary, true);
  run(300ms);
  ann.pushing = false;
  ann->set_key(sdk::Key::kPrimary, false);
  run(200ms);
  EXPECT_FALSE(ann->hud().transmitting());
  EXPECT_EQ(bob.told<sdk::TransmissionEnded>().size(), 1U);
}

TEST_F(KeyedSpeech, AKeyInterruptsQueuedSpeech) {
  WholeClient& ann = enter("ann", "blue");
  WholeClient& bob = enter("bob", "blue");
  sdk::or_throw(ann->say({"", recording_of(sine(kSecretHz, 5000))}, 1s));
  run(500ms);
  press_and_say(ann, sine(kPublicHz, 300));
  EXPECT_EQ(ann.told<sdk::SpeechEnded>().at(0).outcome, sdk::SpeechOutcome::kInterrupted);
  EXPECT_LT(tone_ms(bob.heard, kSecretHz), 550);
  EXPECT_GT(tone_ms(bob.heard, kPublicHz), 250);
}

TEST_F(KeyedSpeech, AKeyHeldThroughTheEndOfTheMicrophoneTestSendsNothing) {
  WholeClient& ann = enter("ann", "blue");
  WholeClient& bob = enter("bob", "blue");
  ann->set_mic_test(true);
  ann->set_key(sdk::Key::kPrimary, true);
  ann.speak(sine(kSecretHz, 5000));
  run(500ms);
  ann->set_mic_test(false);
  run(1s);
  EXPECT_GT(tone_ms(ann.heard, kSecretHz), 400);
  EXPECT_THAT(bob.nets_heard(), IsEmpty());
  ann->release_keys();
  press_and_say(ann, sine(kPublicHz, 300));
  EXPECT_GT(tone_ms(bob.heard, kPublicHz), 250);
}

}  // namespace
}  // namespace wilco::sim
