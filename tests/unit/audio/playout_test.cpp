#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <random>

#include "clients/sdk/capture/encoder.h"
#include "clients/sdk/playout/stream.h"
#include "tests/signals/signals.h"

namespace wilco::testing {
namespace {

using dsp::milliseconds;
using playout::Tick;
using Fate = playout::Witness::Fate;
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
struct Listening : ::testing::Test, playout::Witness {
  Listening() { stream.open({}); }

  void on_tick(Tick tick, Fate fate, dsp::Samples offset) override {
    ++count[fate];
    fates[tick] = fate;
    if (fate == Fate::kPlayed) delay_ms[tick] = static_cast<int>((now + offset - tick * dsp::kFrame) / 48);
  }
  void on_filler(dsp::Samples samples) override { filler += samples; }

  void send(Tick tick, const ByteVector& frame, int late_ms = 0, bool resumes = false) {
    const dsp::Samples at = tick * dsp::kFrame + milliseconds(late_ms);
    events.emplace(at, [=, this] { stream.on_frame(tick, resumes || tick == 0, frame, at); });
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
    events.emplace(at, [=, this] { stream.on_end(tick, at); });
  }

  // False once it is over.
  bool pull(Pcm& heard) {
    while (!events.empty() && events.begin()->first <= now) events.extract(events.begin()).mapped()();
    dsp::Block block;
    const std::size_t size = stream.read(block, now, depth);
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
    stream.open(playout::DelayEstimator(stream.link()));
    now = filler = 0;
    count.clear();
  }

  playout::Stream stream{*this};
  playout::Depth depth;
  std::multimap<dsp::Samples, std::function<void()>> events;
  dsp::Samples now = 0;
  dsp::Samples filler = 0;
  std::map<Fate, int> count;
  std::map<Tick, Fate> fates;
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
  EXPECT_EQ(filler, 0);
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
    EXPECT_EQ(count[Fate::kPlayed], frames);
  }
}

TEST_F(Listening, SwappedFramesPlayInTheirPlaces) {
  const Frames frames = encode(slice(reading(), 500, 1100));
  send_all(frames, on_time);
  const Pcm in_order = listen();
  stream.open({});
  now = 0;
  send_all(frames, [](Tick tick) { return tick % 7 == 3 ? 30 : 0; });
  EXPECT_TRUE(listen() == in_order);
}

TEST_F(Listening, UnderReorderingItWaitsForAnOvertakenFrame) {
  depth = {1, false};
  send_all(encode(slice(reading(), 500, 1500)), [](Tick tick) { return tick == 10 || tick == 30 ? 55 : 0; });
  listen();
  EXPECT_EQ(fates[10], Fate::kConcealed);
  EXPECT_EQ(fates[30], Fate::kPlayed);
}

TEST_F(Listening, AGapIsConcealedThenRebuiltFromFecAndKeepsItsTiming) {
  depth = {3, false};
  send_all(encode(slice(reading(), 500, 1500), 10),
           [](Tick tick) { return tick >= 20 && tick < 25 ? -1 : 0; });
  listen();
  EXPECT_EQ(count[Fate::kConcealed], 4);
  EXPECT_EQ(fates[24], Fate::kRecovered);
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
    if (marked) events.emplace(10 * dsp::kFrame, [&] { stream.on_quiet(10, 10, now); });
    end(110);
    listen();
    EXPECT_EQ(count[Fate::kPlayed], 20);
    EXPECT_LE(count[Fate::kConcealed], marked ? 0 : 1);
    EXPECT_EQ(filler > 0, !marked);
    EXPECT_LE(delay_ms[100], 60);
  }
}

TEST_F(Listening, AStallLosesNothingAndIsCaughtUpAtTheSamePitch) {
  send_all(encode(sine(200, 9000)),
           [](Tick tick) { return tick >= 100 ? std::max<int>(0, (125 - tick) * 20) : 0; });
  const Pcm heard = listen();
  EXPECT_EQ(count[Fate::kPlayed], 450);
  EXPECT_LE(delay_ms[449], 30);
  EXPECT_GT(tone_level(slice(heard, 2700, 2900), 200), 0.27);
  EXPECT_LT(largest_step(slice(heard, 2600, 5900)), 0.012);
}

TEST_F(Listening, AListenerMayJoinLateAndASequenceMayJump) {
  const Frames frames = encode(sine(600, 400));
  for (Tick i = 0; i < 20; ++i) {
    const Tick tick = i + (i < 10 ? 40'000 : 70'000);
    events.emplace(i * dsp::kFrame + (i < 10 ? 0 : 4800),
                   [&, i, tick] { stream.on_frame(tick, false, frames[i], now); });
  }
  events.emplace(milliseconds(500), [&] { stream.on_end(70'020, now); });
  listen();
  EXPECT_EQ(count[Fate::kPlayed], 20);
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
    EXPECT_GT(count[Fate::kPlayed], in_order ? 30'000 : 15'000);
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
      stream.on_frame(tick, tick == 0, frames[tick % frames.size()], at);
      if (tick > 500 && !delay_ms.empty())
        worst_ms = std::max<int>(worst_ms, delay_ms.rbegin()->second - drift / 48);
      heard.clear();
      delay_ms.clear();
      fates.clear();
    }
    EXPECT_LE(worst_ms, 40) << ppm;
    EXPECT_GE(count[Fate::kPlayed], 179'995) << ppm;
    EXPECT_LT(filler, milliseconds(100)) << ppm;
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
    if (i % 100 == 0) stream.open({});
    stream.on_frame(tick, random() % 9 == 0, junk, now);
    if (random() % 20 == 0) stream.on_quiet(tick, static_cast<Tick>(random()) >> random() % 64, now);
    pull(heard);
  }
  EXPECT_GT(count[Fate::kPlayed], 50);
  EXPECT_LE(peak(heard), 1);
  stream.on_end(INT64_MAX, now);
  const dsp::Samples ended_at = now;
  listen();
  EXPECT_LT(now - ended_at, milliseconds(3000));
}

}  // namespace
}  // namespace wilco::testing
