#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <random>

#include "clients/sdk/capture/encoder.h"
#include "clients/sdk/playout/jitter_buffer.h"
#include "tests/signals/signals.h"

namespace wilco::testing {
namespace {

using dsp::milliseconds;
using playout::Tick;
using Frames = std::vector<ByteVector>;

Frames encode(PcmView pcm, int loss = 0, int bitrate = 24'000) {
  capture::Encoder encoder;
  encoder.configure({bitrate});
  Frames frames;
  for (; pcm.size() >= dsp::kFrame; pcm = pcm.subspan(dsp::kFrame)) {
    const Bytes frame = encoder.encode(pcm.first<dsp::kFrame>(), loss);
    frames.emplace_back(frame.begin(), frame.end());
  }
  return frames;
}

// One stream in virtual time, pulled every 10 ms. Tick 0 is sent at time 0.
struct Listening : ::testing::Test, playout::PlayoutObserver {
  Listening() { buffer.open({}); }

  void on_tick(Tick tick, Outcome outcome, dsp::Samples offset) override {
    ++count[outcome];
    outcomes[tick] = outcome;
    if (outcome == Outcome::kPlayed)
      delay_ms[tick] = static_cast<int>((now + offset - tick * dsp::kFrame) / 48);
  }
  void on_concealment(dsp::Samples samples) override { concealment += samples; }

  void send(Tick tick, const ByteVector& frame, int late_ms = 0, bool resumes = false) {
    const dsp::Samples at = tick * dsp::kFrame + milliseconds(late_ms);
    events.emplace(at, [=, this] { buffer.on_frame(tick, resumes || tick == 0, frame, at); });
  }
  // `late_ms` is negative for a frame that is lost.
  void send_all(const Frames& frames, const std::function<int(Tick)>& late_ms) {
    for (Tick tick = 0; tick < std::ssize(frames); ++tick) {
      if (const int late = late_ms(tick); late >= 0) send(tick, frames[tick], late);
    }
    end(std::ssize(frames), std::max(0, late_ms(std::ssize(frames) - 1)));
  }
  void end(Tick tick, int late_ms = 0) {
    const dsp::Samples at = (tick - 1) * dsp::kFrame + milliseconds(late_ms);
    events.emplace(at, [=, this] { buffer.on_end(tick, at); });
  }

  // False once it is over.
  bool pull(Pcm& heard) {
    while (!events.empty() && events.begin()->first <= now) events.extract(events.begin()).mapped()();
    dsp::Block block;
    const std::size_t size = buffer.read(block, now, depth);
    heard.insert(heard.end(), block.begin(), block.begin() + static_cast<std::ptrdiff_t>(size));
    now += dsp::kBlock;
    return size == block.size();
  }
  Pcm listen() {
    Pcm heard;
    while (pull(heard) && now < milliseconds(60'000)) {
    }
    return heard;
  }
  void next_transmission() {
    buffer.open(playout::DelayManager(buffer.delays()));
    now = concealment = 0;
    count.clear();
  }

  playout::JitterBuffer buffer{*this};
  playout::Depth depth;
  std::multimap<dsp::Samples, std::function<void()>> events;
  dsp::Samples now = 0;
  dsp::Samples concealment = 0;
  std::map<Outcome, int> count;
  std::map<Tick, Outcome> outcomes;
  std::map<Tick, int> delay_ms;
};

int on_time(Tick /*tick*/) { return 0; }

TEST_F(Listening, StartsAtTheSetDepthAndRemembersACleanLink) {
  const Frames frames = encode(slice(reading(), 0, 2000));
  send_all(frames, on_time);
  listen();
  EXPECT_EQ(delay_ms[0], 60);
  EXPECT_EQ(delay_ms[99], 60);
  next_transmission();
  send_all(frames, on_time);
  EXPECT_EQ(listen().size(), milliseconds(2010));
  EXPECT_EQ(delay_ms[0], 10);
  EXPECT_EQ(delay_ms[99], 10);
  EXPECT_EQ(concealment, 0);
}

TEST_F(Listening, AFixedDepthStaysFixed) {
  depth = {5, false};
  send_all(encode(slice(reading(), 0, 4000)), on_time);
  listen();
  EXPECT_EQ(delay_ms[0], 100);
  EXPECT_EQ(delay_ms[199], 100);
}

TEST_F(Listening, TransmissionsShorterThanThePrefillPlayWhole) {
  for (const int frames : {1, 2}) {
    next_transmission();
    send_all(encode(sine(600, 20 * frames)), on_time);
    EXPECT_NEAR(tone_ms(listen(), 600), 20 * frames - 6, 6);
    EXPECT_EQ(count[Outcome::kPlayed], frames);
  }
}

TEST_F(Listening, SwappedFramesPlayInTheirPlaces) {
  const Frames frames = encode(slice(reading(), 500, 1100));
  send_all(frames, on_time);
  const Pcm in_order = listen();
  buffer.open({});
  now = 0;
  send_all(frames, [](Tick tick) { return tick % 7 == 3 ? 30 : 0; });
  EXPECT_TRUE(listen() == in_order);
}

TEST_F(Listening, UnderReorderingItWaitsForAnOvertakenFrame) {
  depth = {1, false};
  send_all(encode(slice(reading(), 500, 1500)), [](Tick tick) { return tick == 10 || tick == 30 ? 55 : 0; });
  listen();
  EXPECT_EQ(outcomes[10], Outcome::kConcealed);
  EXPECT_EQ(outcomes[30], Outcome::kPlayed);
}

TEST_F(Listening, AGapIsConcealedThenRebuiltFromFecAndKeepsItsTiming) {
  depth = {3, false};
  send_all(encode(slice(reading(), 500, 1500), 10),
           [](Tick tick) { return tick >= 20 && tick < 25 ? -1 : 0; });
  listen();
  EXPECT_EQ(count[Outcome::kConcealed], 4);
  EXPECT_EQ(outcomes[24], Outcome::kRecovered);
  EXPECT_EQ(delay_ms[25], delay_ms[19]);
}

TEST_F(Listening, ConcealmentStopsAfterEightFrames) {
  depth = {3, false};
  send_all(encode(sine(200, 1000)), [](Tick tick) { return tick >= 10 && tick < 40 ? -1 : 0; });
  const Pcm heard = listen();
  EXPECT_GT(peak(slice(heard, 260, 300)), 0.05);
  EXPECT_EQ(peak(slice(heard, 260 + 160, 860)), 0);
  EXPECT_EQ(delay_ms[40], 60);
}

TEST_F(Listening, MarkedSilenceIsNotLossEvenIfTheMarksAreLost) {
  const Frames frames = encode(sine(600, 200));
  for (const bool marked : {true, false}) {
    next_transmission();
    for (Tick tick = 0; tick < 10; ++tick) {
      send(tick, frames[tick]);
      send(100 + tick, frames[tick], 0, tick == 0);
    }
    if (marked) events.emplace(10 * dsp::kFrame, [&] { buffer.on_quiet(10, 10, now); });
    end(110);
    listen();
    EXPECT_EQ(count[Outcome::kPlayed], 20);
    EXPECT_LE(count[Outcome::kConcealed], marked ? 0 : 1);
    EXPECT_EQ(concealment > 0, !marked);
    EXPECT_LE(delay_ms[100], 60);
  }
}

TEST_F(Listening, AStallLosesNothingAndIsCaughtUpAtTheSamePitch) {
  send_all(encode(sine(200, 9000)),
           [](Tick tick) { return tick >= 100 ? std::max<int>(0, (125 - tick) * 20) : 0; });
  const Pcm heard = listen();
  EXPECT_EQ(count[Outcome::kPlayed], 450);
  EXPECT_LE(delay_ms[449], 30);
  EXPECT_GT(tone_level(slice(heard, 2700, 2900), 200), 0.27);
  EXPECT_LT(largest_step(slice(heard, 2600, 5900)), 0.012);
}

// The frames from `first` on wait for the link to come back, `ms` after that one was sent.
auto stall_at(Tick first, int ms) {
  return [=](Tick tick) { return tick >= first ? std::max<int>(0, ms - (tick - first) * 20) : 0; };
}

TEST_F(Listening, ACallIsPlayedWholeAndUncutAfterAStallOfASecond) {
  const Frames frames = encode(slice(reading(), 0, 3800));
  send_all(frames, on_time);
  const Pcm clean = listen();
  buffer.open({});
  now = 0;
  send_all(frames, stall_at(40, 1100));
  const Pcm heard = listen();
  EXPECT_EQ(count[Outcome::kDropped], 0);
  EXPECT_EQ(delay_ms[189], 1100);
  const std::size_t after_the_gap = milliseconds(2980);
  EXPECT_TRUE(std::ranges::equal(PcmView(heard).last(after_the_gap), PcmView(clean).last(after_the_gap)));
}

TEST_F(Listening, ALongStallDropsOnlyWhatIsStaleAndInOnePiece) {
  for (const int stall_ms : {2000, 5000}) {
    next_transmission();
    const Tick kept = 50 + (stall_ms - 1500) / 20;
    send_all(encode(slice(reading(), 0, 7000)), stall_at(50, stall_ms));
    const Pcm heard = listen();
    for (Tick tick = 0; tick < 350; ++tick) {
      ASSERT_EQ(outcomes[tick], tick >= 50 && tick < kept ? Outcome::kDropped : Outcome::kPlayed) << tick;
    }
    EXPECT_EQ(delay_ms[kept], 1500);
  }
}

TEST_F(Listening, ALinkThatBecomesSlowerForGoodLosesNothing) {
  send_all(encode(slice(reading(), 0, 4000)), [](Tick tick) { return tick < 50 ? 0 : 1800; });
  listen();
  EXPECT_EQ(count[Outcome::kPlayed], 200);
}

TEST_F(Listening, OneSlightlyLateFrameKeepsTheTimingButARunOfThemMovesIt) {
  depth = {1, false};
  send_all(encode(sine(200, 2000)), [](Tick tick) { return tick >= 60 ? 30 : stall_at(20, 30)(tick); });
  const Pcm heard = listen();
  EXPECT_EQ(delay_ms[21], 20);
  EXPECT_EQ(delay_ms[99], 30);
  EXPECT_EQ(concealment, milliseconds(30));
  EXPECT_LT(largest_step(slice(heard, 100, 1900)), 0.02);
}

TEST_F(Listening, DepthCoversSpikesThatKeepComingButNotOneStall) {
  const Frames frames = encode(sine(200, 2000), 0, 6'000);
  for (int call = 0; call < 8; ++call) {
    next_transmission();
    send_all(frames, stall_at(50, call == 5 ? 900 : 0));
    listen();
  }
  EXPECT_EQ(delay_ms[0], 10);
  for (int call = 0; call < 8; ++call) {
    next_transmission();
    send_all(frames, stall_at(50, 120));
    listen();
  }
  EXPECT_EQ(delay_ms[0], 120);
  EXPECT_EQ(concealment, 0);
}

TEST_F(Listening, UnderHeavyLossItGoesDeepEnoughForFec) {
  const Frames frames = encode(slice(reading(), 500, 3500), 15);
  for (int call = 0; call < 2; ++call) {
    next_transmission();
    send_all(frames, [](Tick tick) { return tick % 7 == 3 ? -1 : 0; });
    listen();
  }
  EXPECT_EQ(delay_ms[0], 30);
  EXPECT_GT(count[Outcome::kRecovered], 15);
}

TEST_F(Listening, AListenerMayJoinLateAndASequenceMayJump) {
  const Frames frames = encode(sine(600, 400));
  for (Tick i = 0; i < 20; ++i) {
    const Tick tick = i + (i < 10 ? 40'000 : 70'000);
    events.emplace(i * dsp::kFrame + (i < 10 ? 0 : 4800),
                   [&, i, tick] { buffer.on_frame(tick, false, frames[i], now); });
  }
  events.emplace(milliseconds(500), [&] { buffer.on_end(70'020, now); });
  listen();
  EXPECT_EQ(count[Outcome::kPlayed], 20);
  EXPECT_LT(now, milliseconds(700));
}

TEST_F(Listening, DelayIsBackWithinFiveSecondsAfterTenMinutesOfJitter) {
  const Frames frames = encode(slice(reading(), 0, 7000), 0, 8'000);
  for (const bool in_order : {true, false}) {
    next_transmission();
    std::mt19937 random(1);
    Pcm heard;
    for (int tick = 0, late = 0; tick < 30'300; ++tick) {
      late = std::max<int>(in_order ? late - 20 : 0, tick < 30'000 ? 50 + random() % 451 : 50);
      send(tick, frames[tick % frames.size()], late);
      pull(heard);
      pull(heard);
      heard.clear();
    }
    events.clear();
    EXPECT_GT(count[Outcome::kPlayed], in_order ? 30'000 : 15'000);
    EXPECT_LE(delay_ms.at(30'250), 50 + 30) << in_order;
  }
}

TEST_F(Listening, AnHourOfClockDriftBuildsNoDelay) {
  const Frames frames = encode(sine(200, 1000), 0, 6'000);  // No pause to hide a correction in.
  for (const double ppm : {200, -200}) {
    next_transmission();
    Pcm heard;
    int worst_ms = 0;
    for (Tick tick = 0; tick < 180'000; ++tick) {
      const auto drift = static_cast<dsp::Samples>(static_cast<double>(tick) * dsp::kFrame * ppm * 1e-6);
      const dsp::Samples at = tick * dsp::kFrame + drift;
      while (now < at) pull(heard);
      buffer.on_frame(tick, tick == 0, frames[tick % frames.size()], at);
      if (tick > 500 && !delay_ms.empty())
        worst_ms = std::max<int>(worst_ms, delay_ms.rbegin()->second - drift / 48);
      heard.clear();
      delay_ms.clear();
      outcomes.clear();
    }
    EXPECT_LE(worst_ms, 40) << ppm;
    EXPECT_GE(count[Outcome::kPlayed], 179'995) << ppm;
    EXPECT_LT(concealment, milliseconds(100)) << ppm;
  }
}

TEST_F(Listening, HostileFramesAndTicksGiveFiniteOutputAndAnEnd) {
  std::mt19937_64 random(7);
  Pcm heard;
  for (Tick i = 0; i < 3000; ++i) {
    ByteVector junk(random() % 420);
    for (auto& byte : junk) byte = static_cast<std::uint8_t>(random());
    const Tick tick = random() % 50 == 0 ? static_cast<Tick>(random()) >> random() % 64
                                         : i + static_cast<Tick>(random() % 9);
    if (i % 100 == 0) buffer.open({});
    buffer.on_frame(tick, random() % 9 == 0, junk, now);
    if (random() % 20 == 0) buffer.on_quiet(tick, static_cast<Tick>(random()) >> random() % 64, now);
    pull(heard);
  }
  EXPECT_GT(count[Outcome::kPlayed], 50);
  EXPECT_LE(peak(heard), 1);
  buffer.on_end(INT64_MAX, now);
  const dsp::Samples ended_at = now;
  listen();
  EXPECT_LT(now - ended_at, milliseconds(3000));
}

}  // namespace
}  // namespace wilco::testing
