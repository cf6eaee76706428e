// A real talker, relay and listener on a simulated link, and then the listener's jitter buffer and radio.

#include <gtest/gtest.h>

#include <iostream>

#include "clients/sdk/capture/encoder.h"
#include "clients/sdk/mix/radio.h"
#include "clients/sdk/playout/jitter_buffer.h"
#include "libs/dsp/cues.h"
#include "tests/signals/signals.h"
#include "tests/sim/world/stage.h"

namespace wilco::testing {
namespace {

using namespace std::chrono_literals;

constexpr playout::Tick kCueTestTicks = 25;

struct Cues : ::testing::Test, playout::PlayoutObserver {
  void on_tick(playout::Tick tick, Outcome outcome, dsp::Samples offset) override {
    if (outcome == Outcome::kPlayed)
      words_end = std::ssize(heard) + offset + (kCueTestTicks - tick) * dsp::kFrame;
  }

  void transmit(const sim::LinkProfile& profile, int count, bool lose_every_marker = false) {
    sim::Stage stage;
    sim::Client& talker = stage.enter_blue("talker");
    sim::Client& mate = stage.enter_blue("mate", profile);
    stage.connect_all();
    mate.on_utterance = [&](const sim::Utterance& utterance) {
      arrivals.emplace_back(stage.world.now(), utterance.tick);
      if (lose_every_marker && utterance.tick == kCueTestTicks - 2) mate.down.profile.loss = 1;
    };
    for (std::size_t i = 0; std::cmp_less(i, count); ++i) {
      arrivals.clear();
      talker.key_down("team", kCueTestTicks);
      stage.world.run_for(1s);
      mate.down.profile = profile;
      stage.world.run_for(2s);
      ASSERT_EQ(mate.heard.size(), i + 1);
      ASSERT_EQ(mate.heard[i].ends, 1);
      listen(mate.heard[i].ended_at);
    }
  }

  void listen(Time ended_at) {
    const auto clock = [&](Time time) { return dsp::to_samples(time - arrivals.front().first); };
    buffer.open(playout::DelayManager(buffer.delays()));
    mix::Radio radio;
    heard.clear();
    auto next = arrivals.begin();
    for (bool speaking = true; !radio.finished();) {
      const dsp::Samples now = std::ssize(heard);
      ASSERT_LT(now, 3 * dsp::kRate);
      for (; next != arrivals.end() && clock(next->first) <= now; ++next) {
        buffer.on_frame(next->second, next->second == 0, frame, clock(next->first));
      }
      if (clock(ended_at) <= now) buffer.on_end(kCueTestTicks, clock(ended_at));
      dsp::Block block{};
      const std::size_t speech = speaking ? buffer.read(block, now, {}) : 0;
      speaking = speech == block.size();
      radio.process(block, speech, {});
      heard.insert(heard.end(), block.begin(), block.end());
    }
    EXPECT_EQ(count_in(heard, click, 0.95F), 1);
    EXPECT_EQ(count_in(heard, squelch, 0.95F), 1);
    squelch_lags.push_back(static_cast<dsp::Samples>(find_in(heard, squelch).at) - dsp::kBlock - words_end);
  }

  auto prompt_squelches() const {
    return std::ranges::count_if(squelch_lags, [](dsp::Samples lag) { return lag <= dsp::kFrame; });
  }

  static Pcm excerpt(std::span<const std::int16_t> cue) {
    Pcm pcm;
    for (const std::int16_t sample : cue.first(160)) pcm.push_back(dsp::to_unit(sample));
    return pcm;
  }

  const Pcm click = excerpt(dsp::key_click());
  const Pcm squelch = excerpt(dsp::squelch_tail().subspan(dsp::kBlock));
  capture::Encoder encoder;
  const Bytes frame = encoder.encode(PcmView(sine(600, 20, 0.01F)).first<dsp::kFrame>(), 0);
  playout::JitterBuffer buffer{*this};
  std::vector<std::pair<Time, playout::Tick>> arrivals;
  Pcm heard;
  dsp::Samples words_end = 0;  // When the last word ends, or would have if it had not been lost.
  std::vector<dsp::Samples> squelch_lags;
};

TEST_F(Cues, OnACleanLinkEverySquelchFollowsTheLastWordWithinAFrame) {
  transmit(sim::kWired, 10);
  EXPECT_EQ(prompt_squelches(), 10);
}

TEST_F(Cues, AtFifteenPercentLossEachTransmissionHasOneClickAndOneSquelch) {
  transmit(sim::kLossy, 200);
  std::cout << prompt_squelches() << " of 200 squelches came within a frame; the latest after "
            << std::ranges::max(squelch_lags) / 48 << " ms\n";
  EXPECT_GE(prompt_squelches(), 180);
}

TEST_F(Cues, TheSquelchStillComesOnceWhenEveryMarkerIsLost) {
  transmit(sim::kWired, 3, true);
  EXPECT_EQ(squelch_lags.size(), 3U);
}

}  // namespace
}  // namespace wilco::testing
