#include <gtest/gtest.h>

#include "libs/dsp/cues.h"
#include "libs/dsp/downmix.h"
#include "libs/dsp/resampler.h"
#include "libs/dsp/stretch.h"
#include "libs/dsp/tape.h"
#include "tests/signals/signals.h"

namespace wilco::testing {
namespace {

std::uint64_t fnv1a(std::span<const std::int16_t> pcm) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const std::int16_t sample : pcm) hash = (hash ^ static_cast<std::uint16_t>(sample)) * 0x100000001B3;
  return hash;
}

TEST(CueSamples, AreTheRecordedBytes) {
  EXPECT_EQ(dsp::key_click().size(), dsp::milliseconds(15));
  EXPECT_EQ(dsp::squelch_tail().size(), dsp::milliseconds(120));
  EXPECT_EQ(fnv1a(dsp::key_click()), 13569570238126188711U);
  EXPECT_EQ(fnv1a(dsp::squelch_tail()), 6414652470203704018U);
}

TEST(Resample, KeepsPitchLevelAndLength) {
  for (const int rate : {8'000, 11'025, 44'100, 192'000}) {
    const Pcm out = dsp::resample(sine(1000, 1000, 0.5F, rate), rate, dsp::kRate, 1);
    EXPECT_EQ(out.size(), dsp::kRate) << rate;
    EXPECT_NEAR(tone_level(out, 1000), 0.5, 0.01) << rate;
  }
}

TEST(Resample, SkippingSilenceChangesNothing) {
  const Pcm in = join({sine(700, 50), silence(333), sine(700, 50), silence(20)});
  const auto run = [](const Pcm& pcm) {
    dsp::Resampler resampler(dsp::kRate, 44'100, 1);
    Pcm out(pcm.size());
    std::size_t written = 0;
    for (std::size_t read = 0; read < pcm.size();) {
      const auto step =
          resampler.process(PcmView(pcm).subspan(read, std::min<std::size_t>(377, pcm.size() - read)),
                            std::span(out).subspan(written));
      read += step.read;
      written += step.written;
    }
    return out;
  };
  const Pcm never_silent = mixed(in, Pcm(in.size(), 1e-10F));
  EXPECT_LT(peak(mixed(run(in), scaled(run(never_silent), -1))), 1e-6);
}

TEST(Downmix, KeepsTheLevelOfOneLiveChannelOrOfTwoAlike) {
  const Pcm tone = sine(500, 10);
  for (const Pcm& right : {silence(10), tone}) {
    dsp::Downmix downmix(2);
    dsp::Block out{};
    for (int i = 0; i < 2; ++i) downmix.process(PcmView(interleaved(tone, right)), out);
    EXPECT_NEAR(tone_level(out, 500), 0.3, 0.005);
  }
}

TEST(Stretch, ChangesLengthByWholePeriodsWithNoClick) {
  const Pcm voice = mixed(sine(125, 40), sine(375, 40, 0.1F));
  const dsp::Period period = dsp::find_period(voice, dsp::kMaxPeriod);
  ASSERT_EQ(period.length, 384U);
  EXPECT_GT(period.likeness, 0.99);

  Pcm shorter = voice;
  shorter.resize(dsp::remove_period(shorter, period.length));
  EXPECT_GT(find_in(voice, shorter).correlation, 0.9999);
  Pcm longer = join({voice, silence(8)});
  EXPECT_EQ(dsp::repeat_period(longer, voice.size(), period.length), longer.size());
  EXPECT_GT(find_in(mixed(sine(125, 48), sine(375, 48, 0.1F)), longer).correlation, 0.9999);
}

TEST(Tape, ReadsSilenceBeforeItsReachAndPastItsEnd) {
  dsp::Tape tape;
  tape.write(Pcm(dsp::Tape::kLength + 10, 1.0F));
  Pcm out(4);
  tape.read(tape.end() - 2, out);
  EXPECT_EQ(out, (Pcm{1, 1, 0, 0}));
  tape.read(tape.end() - dsp::Tape::kReach - 2, out);
  EXPECT_EQ(out, (Pcm{0, 0, 1, 1}));
}

}  // namespace
}  // namespace wilco::testing
