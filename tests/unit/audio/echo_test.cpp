#include <gtest/gtest.h>

#include <iostream>

#include "clients/sdk/capture/echo_canceller.h"
#include "libs/acoustics/room.h"
#include "libs/dsp/biquad.h"
#include "tests/unit/audio/sender_rig.h"

namespace wilco::testing {
namespace {

// Blocks from `rest_from_ms` to `rest_to_ms` pass by unseen, as while a client is idle.
Pcm without_echo(PcmView played, Pcm captured, int rest_from_ms = 0, int rest_to_ms = 0) {
  dsp::Tape tape;
  const dsp::Tape unused;
  capture::EchoCanceller canceller({tape, unused, unused});
  for (dsp::Samples at = 0; at + dsp::kBlock <= std::ssize(captured); at += dsp::kBlock) {
    if (at < std::ssize(played)) tape.write(played.subspan(at, dsp::kBlock));
    if (at >= dsp::milliseconds(rest_from_ms) && at < dsp::milliseconds(rest_to_ms)) continue;
    dsp::Block block;
    std::copy_n(&captured[at], block.size(), block.begin());
    canceller.process(block, at, at + dsp::kBlock);
    std::ranges::copy(block, &captured[at]);
  }
  return captured;
}

double drop_db(PcmView before, PcmView after, int from_ms, int to_ms) {
  return decibels(dsp::rms(slice(before, from_ms, to_ms)) / dsp::rms(slice(after, from_ms, to_ms)));
}

struct EchoCase {
  int delay_ms;
  double ppm;
};
class Echo : public ::testing::TestWithParam<EchoCase> {};

TEST_P(Echo, TheFarVoiceGoesAndTheNearOneSurvives) {
  const Pcm& far = reading();
  const Pcm echo = room_echo(far, GetParam().delay_ms, GetParam().ppm);
  const Pcm near = slice(other_voice(), 0, 5000);
  const Pcm out =
      without_echo(far, mixed(mixed(echo, white_noise(24'000, 0.0003F)), join({silence(15'000), near})));

  const Pcm both_talking = slice(out, 15'000, 20'000);
  const Match kept = find_in(both_talking, near);
  const double level_db = decibels(dsp::rms(both_talking) / dsp::rms(near));
  std::cout << "echo down " << drop_db(echo, out, 2000, 5000) << " dB in seconds 2 to 5, "
            << drop_db(echo, out, 5000, 15'000) << " dB in 5 to 15, " << drop_db(echo, out, 20'500, 24'000)
            << " dB after double talk; near voice " << level_db << " dB, correlation " << kept.correlation
            << "\n";
  EXPECT_GT(drop_db(echo, out, 5000, 15'000), 20);
  EXPECT_GT(drop_db(echo, out, 20'500, 24'000), 20);
  EXPECT_GT(kept.correlation, 0.95);
  EXPECT_NEAR(level_db, 0, 1.5);
}

INSTANTIATE_TEST_SUITE_P(Rooms, Echo,
                         ::testing::Values(EchoCase{150, 50}, EchoCase{150, -50}, EchoCase{3, 0},
                                           EchoCase{20, 0}, EchoCase{400, 150}));

TEST(EchoCanceller, IsStillAlignedAfterARest) {
  const Pcm far = join({slice(reading(), 0, 12'000), silence(20'000), slice(reading(), 12'000, 16'000)});
  const Pcm echo = room_echo(far, 150, 50);
  EXPECT_GT(drop_db(echo, without_echo(far, echo, 13'000, 32'000), 32'000, 36'000), 20);
}

TEST(EchoCanceller, LeavesAHeadsetAlone) {
  const Pcm near = mixed(join({other_voice(), other_voice()}), white_noise(25'000, 0.001F));
  EXPECT_TRUE(without_echo(reading(), near) == near);
}

TEST(EchoCanceller, HoldsFromTheFirstWordOnASpeakerThatDistortsAndAfterTheRoomChanges) {
  std::uint32_t seed = 10;
  for (const Pcm& far :
       {slice(reading(), 700, 7700), slice(other_voice(), 0, 7000), slice(third_voice(), 0, 7000)}) {
    for (const float distortion : {0.0F, 0.37F}) {
      const Pcm sound = acoustics::overdriven(far, distortion);
      const Pcm echo = join({slice(acoustics::echo_in({.delay_ms = 80, .seed = ++seed}, sound), 0, 4000),
                             slice(acoustics::echo_in({.delay_ms = 82, .seed = ++seed}, sound), 4000, 7000)});
      const Pcm out = without_echo(far, mixed(echo, white_noise(7000, 0.0003F)));
      EXPECT_GT(drop_db(echo, out, 0, 2000), 25) << seed;
      EXPECT_GT(drop_db(echo, out, 2000, 4000), 25) << seed;
      EXPECT_GT(drop_db(echo, out, 4500, 7000), 25) << seed;
    }
  }
}

TEST(EchoCanceller, LetsGoWhenHeadphonesArePluggedIn) {
  const Pcm far = slice(reading(), 0, 6000);
  const Pcm near = mixed(join({silence(4000), slice(other_voice(), 0, 2000)}), white_noise(6000, 0.0003F));
  const Pcm out = without_echo(far, mixed(near, slice(room_echo(far, 100, 0), 0, 3000)));
  EXPECT_TRUE(slice(out, 4000, 6000) == slice(near, 4000, 6000));
}

TEST(EchoCanceller, LeavesTheMicrophoneAloneAfterTheOutputStopsInMidWord) {
  const Pcm far = slice(reading(), 0, 2000);
  const Pcm near = join({silence(3000), scaled(slice(other_voice(), 0, 3000), 0.3F)});
  const Pcm out = without_echo(far, mixed(mixed(near, room_echo(far, 100, 0)), white_noise(6000, 0.0003F)));
  EXPECT_GT(find_in(slice(out, 3000, 6000), slice(near, 3000, 6000)).correlation, 0.995);
}

TEST(EchoCanceller, StaysStableOnSignalsThatAreNothingLikeSpeech) {
  Pcm square = sine(440, 600, 100);
  for (float& sample : square) sample = dsp::to_unit(sample);
  const Pcm far = join({white_noise(600, 0.3F), square, Pcm(dsp::kRate / 2, 1.0F), white_noise(600, 1e-5F),
                        sine(23'000, 500, 1), white_noise(1200, 0.1F, 2)});
  Pcm captured = scaled(room_echo(far, 40, 0), 3);
  for (float& sample : captured) sample = dsp::to_unit(sample);
  const Pcm out = without_echo(far, captured);
  EXPECT_LT(peak(out), 8);
  EXPECT_GT(drop_db(captured, out, 3500, 4000), 20);
}

// VOX on loudspeakers: eight seconds of the far end alone, and then the player joins in.
struct Loudspeakers : ::testing::Test {
  static constexpr int kAlone = 8000;
  static constexpr int kEnd = 11'000;

  static Pcm during(const Pcm& voice, int from_ms, int to_ms) {
    return join({silence(from_ms), slice(voice, from_ms, to_ms), silence(kEnd - to_ms)});
  }
  static Pcm in_room(const Pcm& pcm, float gain, double delay_ms, std::uint32_t seed) {
    return scaled(acoustics::echo_in({.delay_ms = delay_ms, .ppm = 30, .seed = seed}, pcm), gain);
  }

  void expect_only_the_player_to_be_sent(const Pcm& echo) {
    const Pcm near = join({silence(kAlone), slice(other_voice(), 0, kEnd - kAlone)});
    const Pcm captured = mixed(mixed(echo, near), white_noise(kEnd, 0.0003F));
    MicRig rig({.mode = capture::KeyMode::kVox}, true);
    for (int ms = 0; ms < kEnd; ms += 10) {
      rig.played.write(slice(mix, ms, ms + 10));
      rig.taken.write(slice(taken, ms, ms + 10));
      if (!game.empty()) rig.game.write(slice(game, ms, ms + 10));
      rig.speak(slice(captured, ms, ms + 10));
    }
    const Pcm heard = rig.heard(captured.size());
    EXPECT_LT(share_sent(slice(echo, 0, kAlone), heard), 0.1);
    EXPECT_GT(share_sent(near, heard), 0.8);
  }

  const Pcm first = slice(reading(), 0, kEnd);
  const Pcm second = slice(third_voice(), 0, kEnd);
  Pcm mix = silence(kEnd);
  Pcm taken = silence(kEnd);
  Pcm game;
};

TEST_F(Loudspeakers, TalkersThatTheEnginePlaysInTurnEachWithItsOwnGainAndDelay) {
  const Pcm close = mixed(during(first, 0, 2000), during(first, 5000, 7000));
  const Pcm distant = mixed(during(second, 2300, 4800), during(second, 7200, kEnd));
  taken = mixed(close, distant);
  expect_only_the_player_to_be_sent(mixed(in_room(close, 1.6F, 70, 21), in_room(distant, 0.3F, 95, 22)));
}

TEST_F(Loudspeakers, TwoSuchTalkersAtOnce) {
  taken = mixed(first, second);
  expect_only_the_player_to_be_sent(mixed(in_room(first, 1, 70, 23), in_room(second, 0.4F, 70, 24)));
}

TEST_F(Loudspeakers, ATalkerThatFliesFromLeftToRight) {
  taken = first;
  Pcm left = first;
  Pcm right = first;
  dsp::ramp(left, 1.5F, 0);
  dsp::ramp(right, 0, 0.7F);
  expect_only_the_player_to_be_sent(mixed(in_room(left, 1, 200, 25), in_room(right, 1, 200.5, 26)));
}

TEST_F(Loudspeakers, OneTalkerInTheMixAndAnotherThroughTheEngine) {
  mix = first;
  taken = during(second, 2500, kEnd);
  expect_only_the_player_to_be_sent(mixed(in_room(mix, 1, 50, 27), in_room(taken, 0.8F, 130, 28)));
}

TEST_F(Loudspeakers, TheGamesOwnDialogueAndEngineNoise) {
  Pcm engine = white_noise(kEnd, 0.1F, 5);
  dsp::Biquad filter;
  filter.tune(dsp::Biquad::low_pass(600));
  filter.process(engine);
  mix = during(second, 3000, 6000);
  game = mixed(mixed(first, mix), engine);
  expect_only_the_player_to_be_sent(in_room(acoustics::overdriven(game, 0.1F), 1, 120, 29));
}

}  // namespace
}  // namespace wilco::testing
