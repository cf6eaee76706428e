#include <gtest/gtest.h>

#include <functional>

#include "clients/sdk/mix/mixer.h"
#include "clients/sdk/mix/radio.h"
#include "libs/dsp/cues.h"
#include "tests/signals/signals.h"

namespace wilco::testing {
namespace {

// With the squelch after it.
Pcm over_radio(Pcm pcm, const mix::Reception& reception) {
  const std::size_t speech = pcm.size();
  mix::Radio radio;
  for (std::size_t at = 0; !radio.finished(); at += dsp::kBlock) {
    pcm.resize(std::max(pcm.size(), at + dsp::kBlock));
    radio.process(std::span(pcm).subspan(at, dsp::kBlock),
                  std::min<std::size_t>(dsp::kBlock, speech - std::min(at, speech)), reception);
  }
  return pcm;
}

TEST(Radio, ASweepIsWithinOneDecibelOfTheDesign) {
  for (const auto& [low, high] : {std::pair{300.0F, 3000.0F}, {500.0F, 2000.0F}}) {
    const mix::Reception reception{{.band_low_hz = low, .band_high_hz = high, .hiss = 0}};
    for (int hz = 50; hz <= 6400; hz += hz / 50 * 10) {
      const double band = 1 / std::sqrt((1 + std::pow(low / hz, 4)) * (1 + std::pow(hz / high, 4)));
      const float level = tone_level(slice(over_radio(sine(hz, 200, 0.01F), reception), 100, 200), hz);
      EXPECT_NEAR(decibels(level / 0.01), decibels(band * 2.2 / std::tanh(2.2)), 1) << hz;
    }
  }
}

TEST(Radio, ClipsLikeTanh) {
  for (int i = -100; i <= 100; ++i) EXPECT_NEAR(dsp::soft_clip(i / 10.0F), std::tanh(i / 10.0), 2e-4);
  const Pcm loud = slice(over_radio(sine(1000, 200, 1), {}), 100, 200);
  EXPECT_GT(tone_level(loud, 3000), 0.1);
  EXPECT_LT(peak(loud), 1.01);
}

TEST(Radio, TheCuesAddNoDelayAndTheSquelchFollowsAtOnce) {
  const Pcm heard = over_radio(silence(107), {{.hiss = 0}});
  for (std::size_t i = 0; i < 720; ++i) ASSERT_EQ(heard[i], dsp::to_unit(dsp::key_click()[i]));
  for (std::size_t i = 0; i < 5760; ++i) ASSERT_EQ(heard[107 * 48 + i], dsp::to_unit(dsp::squelch_tail()[i]));
  EXPECT_EQ(peak(slice(heard, 15, 107)), 0);
}

TEST(Radio, WithNoEffectSpeechIsUntouched) {
  const Pcm speech = slice(reading(), 500, 1000);
  EXPECT_TRUE(over_radio(speech, {{.radio_effect = false}}) == join({speech, silence(10)}));
}

TEST(Radio, AFadingSignalHissesMoreAndBreaksUp) {
  float last_hiss = 0;
  int last_heard_ms = 4001;
  for (const float distance : {0.2F, 0.75F, 1.0F}) {
    const mix::Reception reception{.quality = mix::signal_quality(distance)};
    const float hiss = dsp::rms(slice(over_radio(silence(500), reception), 50, 500));
    const int heard_ms = tone_ms(over_radio(sine(1000, 4000), reception), 1000, 0.3F);
    EXPECT_GT(hiss, 1.5 * last_hiss);
    EXPECT_LT(heard_ms, last_heard_ms);
    last_hiss = hiss;
    last_heard_ms = heard_ms;
  }
  EXPECT_LT(last_heard_ms, 2000);
}

TEST(Radio, OcclusionMuffles) {
  const Pcm heard = over_radio(mixed(sine(200, 200), sine(3000, 200)), {{.radio_effect = false}, 1, 1});
  EXPECT_NEAR(decibels(tone_level(heard, 200) / 0.3), -10, 2);
  EXPECT_LT(decibels(tone_level(heard, 3000) / 0.3), -25);
}

struct Mixing : ::testing::Test {
  // `each_block` may change the route, and is told the time in milliseconds.
  void play(PcmView pcm, const std::function<void(int)>& each_block = [](int) {}) {
    left.clear();
    right.clear();
    mix::Fader fader;
    for (std::size_t at = 0; at + dsp::kBlock <= pcm.size(); at += dsp::kBlock) {
      mixer.begin(dsp::kBlock, settings);
      each_block(static_cast<int>(at / 48));
      dsp::Block block;
      std::copy_n(&pcm[at], block.size(), block.begin());
      mixer.add(fader, route, block);
      mixer.finish();
      left.insert(left.end(), mixer.left().begin(), mixer.left().end());
      right.insert(right.end(), mixer.right().begin(), mixer.right().end());
      limiter_gains.push_back(mixer.limiter_gain());
    }
  }

  mix::Mixer mixer;
  mix::MixSettings settings;
  mix::MixRoute route;
  Pcm left;
  Pcm right;
  Pcm limiter_gains;
};

TEST_F(Mixing, OneTalkerIsAPlainChangeOfGain) {
  const Pcm talker = slice(over_radio(scaled(reading(), 0.9F / peak(reading())), {}), 0, 10'000);
  play(talker);
  EXPECT_TRUE(left == scaled(talker, 0.6F));
  EXPECT_EQ(std::ranges::min(limiter_gains), 1);
}

TEST_F(Mixing, TheLimiterFollowsItsCurveAndLetsGo) {
  // The knee ends 6 dB over the threshold, at 3.25 dB over; from there 12 dB in make 1 dB out.
  for (const auto& [in_db, gain_db] : {std::pair{-1, -0.69}, {2, -2.75}, {14, -13.75}}) {
    route.gain = std::pow(10.0F, static_cast<float>(in_db) / 20) / 0.6F;
    play(sine(1000, 100, 1));
    EXPECT_NEAR(decibels(limiter_gains.back()), gain_db, 0.1);
    EXPECT_LE(peak(left), dsp::Limiter::kCeiling);
  }
  play(silence(1000));
  EXPECT_EQ(limiter_gains.back(), 1);
}

TEST_F(Mixing, ASoundRepeatedTenTimesASecondDoesNotPump) {
  Pcm repeats;
  for (int i = 0; i < 30; ++i) repeats = join({repeats, sine(800, 20, 1), silence(80)});
  for (const float gain : {1.0F, 4.0F}) {
    route.gain = gain;
    play(repeats);
    const auto [lowest, highest] = std::ranges::minmax(std::span(limiter_gains).last(250));
    EXPECT_LT(decibels(highest / lowest), 0.1);
  }
}

TEST_F(Mixing, OnlyMusicDucks) {
  for (const mix::Layer layer :
       {mix::Layer::kMedia, mix::Layer::kItem, mix::Layer::kWorld, mix::Layer::kUi}) {
    route.layer = layer;
    play(Pcm(dsp::milliseconds(3000), 0.5F), [&](int ms) {
      if (ms >= 100 && ms < 1100) mixer.mark_on_air();
    });
    const auto drop = [&](int ms) { return 1 - left[dsp::milliseconds(ms)] / left[0]; };
    const double depth = layer == mix::Layer::kMedia ? 0.55 : 0;
    EXPECT_NEAR(left[0], layer == mix::Layer::kItem ? 0.09 : 0.3, 1e-6);
    EXPECT_NEAR(drop(110 + 70), depth * 0.63, 0.02);
    EXPECT_NEAR(drop(1000), depth, 0.002);
    EXPECT_NEAR(drop(1110 + 220), depth * 0.37, 0.02);
    EXPECT_NEAR(drop(2990), 0, 0.002);
  }
}

TEST_F(Mixing, PansAtConstantPowerAndFadesToNothing) {
  for (int degrees = -180; degrees <= 180; degrees += 15) {
    const double angle = degrees * std::numbers::pi / 180;
    const auto [l, r] = mix::pan({9 * std::sin(angle), 0, 9 * std::cos(angle)}, settings.right);
    EXPECT_NEAR(l * l + r * r, 1, 1e-5);
    EXPECT_NEAR(r * r - l * l, std::sin(angle), 1e-5);
  }
  for (int i = 1; i <= 10; ++i) EXPECT_LT(mix::distance_gain(i / 10.0F), mix::distance_gain((i - 1) / 10.0F));
  route.place = {{-100, 0, 0}, 1};
  play(sine(500, 100));
  EXPECT_EQ(peak(left), 0);
}

TEST_F(Mixing, JumpsOfPlaceMakeNoZipperNoise) {
  play(Pcm(dsp::kRate, 0.5F), [&](int ms) { route.place = {{ms / 100 % 2 == 0 ? -10.0 : 10.0, 0, 0}, 0}; });
  EXPECT_GT(peak(left) - std::ranges::min(left), 0.25);
  EXPECT_LT(largest_step(left), 0.0003);
}

}  // namespace
}  // namespace wilco::testing
