#include <gtest/gtest.h>

#include "tests/unit/audio/sender_rig.h"

namespace wilco::testing {
namespace {

using namespace std::chrono_literals;
using capture::KeyMode;

TEST(Keying, SendsOnlyWhatIsCapturedWhileTheKeyIsDown) {
  for (const std::size_t block : {480, 137, 2048}) {
    MicRig rig;
    rig.speak(sine(600, 303), block);
    rig.keys(true, false);
    rig.speak(sine(1400, 207), block);
    rig.keys(false, false);
    rig.speak(sine(2200, 300), block);

    ASSERT_EQ(rig.sent.size(), 1U);
    EXPECT_TRUE(rig.sent[0].ended);
    const Pcm heard = rig.sent[0].decoded();
    EXPECT_NEAR(tone_ms(heard, 1400, 0.1F), 207, 8) << block;
    EXPECT_EQ(tone_ms(heard, 600), 0) << block;
    EXPECT_EQ(tone_ms(heard, 2200), 0) << block;
  }
}

TEST(Keying, TheNoiseFilterNeitherCutsTheEndNorLeaksIntoTheNext) {
  MicRig rig({}, true);
  const Pcm words = slice(reading(), 500, 1500);
  rig.keys(true, false);
  rig.speak(words);
  rig.keys(false, false);
  rig.speak(slice(reading(), 1500, 2000));
  rig.mic.configure({.gate = {.vad = false}}, rig.now);
  rig.keys(true, false);
  rig.speak(silence(100));

  ASSERT_EQ(rig.sent.size(), 2U);
  EXPECT_GT(find_in(rig.sent[0].decoded(), slice(words, 970, 1000)).correlation, 0.6);
  EXPECT_LT(peak(rig.sent[1].decoded()), 0.001);
}

TEST(Keying, VeryShortTransmissionsAreWholeAndLeakNothingIntoTheNext) {
  for (const int ms : {10, 20, 27, 40}) {
    MicRig rig;
    for (const int hz : {1400, 600}) {
      rig.keys(true, false);
      rig.speak(sine(hz, ms));
      rig.keys(false, false);
      rig.speak(silence(50));
    }
    ASSERT_EQ(rig.sent.size(), 2U);
    EXPECT_NEAR(tone_ms(rig.sent[0].decoded(), 1400), ms, 8);
    EXPECT_NEAR(tone_ms(rig.sent[1].decoded(), 600), ms, 8);
    EXPECT_EQ(tone_ms(rig.sent[1].decoded(), 1400, 0.08F), 0);
  }
}

TEST(Keying, BothKeysReleasedInEitherOrderSendNothingOnTheWrongNet) {
  for (const bool secondary_first : {true, false}) {
    MicRig rig;
    rig.keys(true, false);
    rig.speak(sine(600, 100));
    rig.keys(true, true);
    rig.speak(sine(1400, 100));
    rig.keys(secondary_first, !secondary_first);
    rig.speak(sine(1400, 80));
    rig.keys(false, false);
    rig.speak(silence(100));

    ASSERT_EQ(rig.sent.size(), 2U);
    EXPECT_EQ(rig.sent[0].net, kTeam);
    EXPECT_EQ(tone_ms(rig.sent[0].decoded(), 1400), 0);
    EXPECT_EQ(rig.sent[1].net, kFlight);
    EXPECT_EQ(tone_ms(rig.sent[1].decoded(), 600), 0);
  }
}

TEST(Keying, APrimaryKeyThatStaysDownResumesAfterTheSecondary) {
  MicRig rig;
  rig.keys(true, true);
  rig.speak(sine(1400, 100));
  rig.keys(true, false);
  rig.speak(sine(600, 500));
  ASSERT_EQ(rig.sent.size(), 2U);
  EXPECT_EQ(rig.sent[1].net, kTeam);
}

TEST(Keying, CyclingTheNetWaitsForTheNextTransmission) {
  MicRig rig;
  rig.keys(true, false);
  rig.speak(sine(600, 100));
  rig.keys(true, false, kAtc);
  rig.speak(sine(600, 100));
  rig.keys(false, false, kAtc);
  rig.keys(true, false, kAtc);
  rig.speak(sine(1400, 100));

  ASSERT_EQ(rig.sent.size(), 2U);
  EXPECT_EQ(rig.sent[0].net, kTeam);
  EXPECT_NEAR(tone_ms(rig.sent[0].decoded(), 600), 200, 10);
  EXPECT_EQ(rig.sent[1].net, kAtc);
  EXPECT_EQ(tone_ms(rig.sent[1].decoded(), 600, 0.08F), 0);
}

TEST(Keying, EndsWhenTheInputStopsAndThenSleeps) {
  for (const bool release : {true, false}) {
    MicRig rig({}, true);
    rig.keys(true, false);
    rig.speak(slice(reading(), 500, 805));
    rig.keys(!release, false);
    rig.wait(release ? 100ms : 600ms);
    ASSERT_EQ(rig.sent.size(), 1U);
    EXPECT_TRUE(rig.sent[0].ended);
    EXPECT_GE(rig.sent[0].frames(), 14);
    EXPECT_EQ(rig.poll_at == kNever, release);
  }
}

TEST(Keying, OneLongPushIsSentWholeWithinTheRelaysRateLimit) {
  MicRig rig;
  rig.keys(true, false);
  rig.captured.write(sine(600, 2000));
  rig.keys(false, false);
  rig.wait(3s);
  ASSERT_EQ(rig.sent.size(), 1U);
  EXPECT_NEAR(tone_ms(rig.sent[0].decoded(), 600), 2000, 10);
  const std::vector<Time>& times = rig.sent[0].times;
  for (int i = 0; i < std::ssize(times); ++i) EXPECT_LT(i, 25 + 52 * (times[i] - times[0]) / 1s);
}

TEST(Keying, FramesLeaveAsTheirLastBlockComesAndNearTheOtherTalkers) {
  for (int phase_ms = 0; phase_ms < 20; ++phase_ms) {
    MicRig rig({}, phase_ms % 2 == 0);
    rig.speak(silence(50));
    const Time first_push = rig.now;
    rig.uplink.hint = rig.now + phase_ms * 1ms;
    rig.keys(true, false);
    rig.speak(slice(reading(), 500, 700));

    for (const Time sent : rig.sent.at(0).times) {
      const Duration apart = std::chrono::abs(sent - *rig.uplink.hint) % 20ms;
      EXPECT_LE(std::min<Duration>(apart, 20ms - apart), 6ms) << phase_ms;
      EXPECT_LE((sent - first_push) % 10ms, 1ms) << phase_ms;
    }
  }
}

TEST(Vox, HearsEverySoftOnsetAndLetsGoAfterItsHangover) {
  MicRig rig({.mode = KeyMode::kVox, .vox_threshold = 0.03F});
  const Pcm word = join({silence(600), sine(1400, 60, 0.015F), sine(600, 200)});
  rig.speak(mixed(join({word, word, word}), white_noise(3100, 0.002F)));

  ASSERT_EQ(rig.sent.size(), 3U);
  for (const Sent& sent : rig.sent) {
    EXPECT_TRUE(sent.ended);
    EXPECT_GE(tone_ms(slice(sent.decoded(), 0, 80), 1400, 0.006F), 55);
    EXPECT_NEAR(sent.frames() * 20, 60 + 200 + 200, 40);
  }
}

TEST(Vox, DoesNotPutTheTailOfASecondaryCallOnTheSelectedNet) {
  MicRig rig({.mode = KeyMode::kVox, .vox_threshold = 0.03F});
  rig.keys(false, true);
  rig.speak(sine(1400, 200));
  rig.keys(false, false);
  rig.speak(join({sine(1400, 400), silence(300), sine(600, 100)}));

  ASSERT_EQ(rig.sent.size(), 2U);
  EXPECT_EQ(rig.sent[1].net, kTeam);
  EXPECT_EQ(tone_ms(rig.sent[1].decoded(), 1400), 0);
}

TEST(Vad, ASilentOpenMicSendsNothing) {
  for (const bool noise_filter : {false, true}) {
    for (const float noise : {0.0F, 0.0005F, 0.01F, noise_filter ? 0.05F : 0.02F}) {
      MicRig rig({.mode = KeyMode::kOpen}, noise_filter);
      rig.speak(white_noise(4000, noise));
      EXPECT_TRUE(rig.sent.empty()) << noise_filter << " " << noise;
    }
  }
}

TEST(Vad, DoesNotCutThePausesOfASentence) {
  MicRig rig({.mode = KeyMode::kOpen}, true);
  const Pcm sentence =
      join({silence(500), slice(reading(), 0, 3000), silence(450), slice(reading(), 3000, 7000)});
  rig.speak(mixed(sentence, white_noise(10'000, 0.002F)));

  ASSERT_EQ(rig.sent.size(), 1U);
  EXPECT_TRUE(rig.sent[0].ended);
  const auto& ticks = rig.sent[0].ticks;
  EXPECT_TRUE(std::ranges::is_partitioned(ticks, [](const ByteVector& tick) { return !tick.empty(); }));
  EXPECT_GT(rig.sent[0].frames(), 7000 / 20);
}

TEST(Vad, AHeldKeyMarksItsSilenceAndASteadyToneIsNotSilence) {
  MicRig rig;
  rig.keys(true, false);
  rig.speak(join({silence(1000), sine(440, 4000, 0.1F), silence(2000)}));
  ASSERT_EQ(rig.sent.size(), 1U);
  EXPECT_NEAR(std::ssize(rig.sent[0].ticks), 350, 1);
  EXPECT_NEAR(rig.sent[0].frames(), 200 + 35, 2);
}

}  // namespace
}  // namespace wilco::testing
