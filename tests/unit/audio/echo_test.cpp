#include <gtest/gtest.h>

#include <iostream>

#include "clients/sdk/capture/echo_canceller.h"
#include "tests/signals/signals.h"

namespace wilco::testing {
namespace {

// Blocks from `rest_from_ms` to `rest_to_ms` pass by unseen, as while a client is idle.
Pcm without_echo(PcmView played, Pcm captured, int rest_from_ms = 0, int rest_to_ms = 0) {
  dsp::Tape tape;
  const dsp::Tape unused;
  capture::EchoCanceller canceller({tape, unused, unused});
  for (dsp::Samples at = 0; at + dsp::kBlock <= std::ssize(played); at += dsp::kBlock) {
    tape.write(played.subspan(at, dsp::kBlock));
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
  EXPECT_GT(kept.correlation, 0.8);  // The canceller's high-pass filter turns the phase of the bass.
  EXPECT_NEAR(level_db, 0, 1.5);
}

INSTANTIATE_TEST_SUITE_P(Rooms, Echo,
                         ::testing::Values(EchoCase{150, 50}, EchoCase{150, -50}, EchoCase{20, 0},
                                           EchoCase{400, 150}));

TEST(EchoCanceller, IsStillAlignedAfterARest) {
  const Pcm far = join({slice(reading(), 0, 12'000), silence(20'000), slice(reading(), 12'000, 16'000)});
  const Pcm echo = room_echo(far, 150, 50);
  EXPECT_GT(drop_db(echo, without_echo(far, echo, 13'000, 32'000), 32'000, 36'000), 20);
}

TEST(EchoCanceller, LeavesAHeadsetAlone) {
  const Pcm near = mixed(join({other_voice(), other_voice()}), white_noise(25'000, 0.001F));
  EXPECT_TRUE(without_echo(reading(), near) == near);
}

}  // namespace
}  // namespace wilco::testing
