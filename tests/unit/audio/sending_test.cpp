#include <gtest/gtest.h>

#include "clients/sdk/capture/announcer.h"
#include "tests/unit/audio/sender_rig.h"

namespace wilco::testing {
namespace {

using namespace std::chrono_literals;
using capture::Outcome;

int percent_with_fec(int bitrate, int loss) {
  MicRig rig;
  rig.mic.configure({.noise_filter = false, .encoder = {bitrate}}, rig.now);
  rig.uplink.loss = loss;
  rig.keys(true, false);
  rig.speak(slice(reading(), 500, 2500));
  const Sent& sent = rig.sent.at(0);
  const auto with_fec = std::ranges::count_if(
      sent.ticks, [](const ByteVector& tick) { return !tick.empty() && playout::carries_fec(tick); });
  return static_cast<int>(100 * with_fec / sent.frames());
}

TEST(Encoder, CarriesFecExactlyWhenListenersLoseFrames) {
  EXPECT_EQ(percent_with_fec(24'000, 0), 0);
  for (const int bitrate : {18'000, 24'000, 64'000}) {
    for (const int loss : {1, 5, 15})
      EXPECT_GT(percent_with_fec(bitrate, loss), 60) << bitrate << " " << loss;
  }
}

TEST(Encoder, FramesArePlayableAtEitherEndOfTheBitrates) {
  for (const int bitrate : {6'000, 128'000}) {
    capture::Encoder encoder;
    encoder.configure({bitrate, false, true});
    const Bytes frame = encoder.encode(PcmView(white_noise(20, 0.3F)).first<dsp::kFrame>(), 0);
    EXPECT_TRUE(playout::is_playable(frame));
    EXPECT_EQ(frame.size(), bitrate / 400);
  }
}

TEST(Denoiser, TurnsNoiseDownAndDelaysAsItSays) {
  capture::Denoiser denoiser;
  Pcm pcm = mixed(join({silence(2000), slice(reading(), 500, 2500)}), white_noise(4000, 0.01F));
  for (auto at = pcm.begin(); at != pcm.end(); at += dsp::kBlock) {
    dsp::Block block;
    std::copy_n(at, block.size(), block.begin());
    denoiser.process(block);
    std::ranges::copy(block, at);
  }
  EXPECT_LT(decibels(dsp::rms(slice(pcm, 1500, 2000)) / 0.01), -10);
  const Match match = find_in(slice(pcm, 2500, 3050), slice(reading(), 1000, 1500));
  EXPECT_GT(match.correlation, 0.9);
  EXPECT_NEAR(match.at, capture::Denoiser::delay(), 4);
}

struct Announcing : ::testing::Test {
  void say(std::uint64_t id, Duration patience = 10s) {
    announcer.add({.id = id, .net = kAtc, .pcm = words, .text = "cleared", .patience = patience});
  }
  void wait(Duration time) {
    for (const Time until = now + time; now < until;) now = std::min(until, announcer.poll(true, now));
  }

  const Pcm words = sine(600, 200);
  RecordingUplink uplink;
  std::vector<std::pair<std::uint64_t, Outcome>> ended;
  capture::Announcer announcer{uplink,
                               [this](auto id, Outcome outcome, auto) { ended.emplace_back(id, outcome); }};
  Time now{100s};
};

TEST_F(Announcing, WaitsForASlotThenSaysAllOfItInRealTime) {
  uplink.standing = model::Floor::kBusy;
  uplink.hint = now + 7ms;
  say(1);
  say(2);
  wait(1s);
  EXPECT_EQ(uplink.sent.at(0).frames(), 0);
  uplink.standing = model::Floor::kGranted;
  wait(1s);

  EXPECT_EQ(ended, (decltype(ended){{1, Outcome::kSaid}, {2, Outcome::kSaid}}));
  for (const Sent& sent : uplink.sent) {
    EXPECT_EQ(sent.text, "cleared");
    EXPECT_TRUE(sent.ended);
    EXPECT_NEAR(tone_ms(sent.decoded(), 600), 200, 5);
    EXPECT_EQ(sent.times.back() - sent.times[sent.times.size() - 11], 200ms);
    EXPECT_EQ((sent.times.back() - *uplink.hint) % 20ms, 0ms);
  }
}

TEST_F(Announcing, ReportsHowEachEnded) {
  for (const std::uint64_t id : {1, 2, 3, 4}) say(id, 300ms);
  announcer.cancel(4, now);
  uplink.standing = model::Floor::kMuted;
  wait(30ms);
  uplink.standing = model::Floor::kBusy;
  wait(330ms);
  uplink.standing = model::Floor::kGranted;
  wait(100ms);
  uplink.standing = model::Floor::kBusy;
  wait(100ms);
  EXPECT_EQ(ended, (decltype(ended){{4, Outcome::kCancelled},
                                    {1, Outcome::kRefused},
                                    {2, Outcome::kTimedOut},
                                    {3, Outcome::kInterrupted}}));
  EXPECT_TRUE(std::ranges::all_of(uplink.sent, &Sent::ended));
}

TEST_F(Announcing, PausesWhileTheRelayIsAway) {
  say(1);
  wait(100ms);
  uplink.online = false;
  wait(1s);
  EXPECT_TRUE(ended.empty());
  uplink.online = true;
  wait(1s);
  EXPECT_EQ(uplink.sent.at(0).frames(), 11);
}

}  // namespace
}  // namespace wilco::testing
