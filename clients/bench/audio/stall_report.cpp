// The slowest pull when the listener's link stops every talker at once, in virtual time.

#include <ranges>
#include <utility>

#include "clients/bench/audio/reports.h"
#include "clients/bench/audio/speech.h"
#include "clients/bench/common/cpus.h"
#include "clients/sdk/capture/encoder.h"
#include "clients/sdk/session/renderer.h"

namespace wilco::bench {
namespace {

constexpr int kStalledTalkers = 32;
constexpr int kStallRuns = 3;
// Long enough for the talkers to be sped up, to shed what the stall has left.
constexpr playout::Tick kCallTicks = 500;
constexpr playout::Tick kStallFrom = 100;
constexpr playout::Tick kStallUntil = 150;

std::vector<sdk::VoiceMessage::EncodedFrame> encode_call(const std::vector<Pcm>& speech, std::uint32_t seed) {
  std::vector<sdk::VoiceMessage::EncodedFrame> frames;
  capture::Encoder encoder;
  for (const Pcm& pcm : cut_transmissions(speech, kCallTicks, seed)) {
    for (std::size_t at = 0; at < pcm.size(); at += dsp::kFrame) {
      const Bytes bytes = encoder.encode(std::span(pcm).subspan(at).first<dsp::kFrame>(), 0);
      auto& frame =
          frames.emplace_back(std::ssize(frames), frames.empty(), static_cast<std::uint16_t>(bytes.size()));
      std::ranges::copy(bytes, frame.bytes.begin());
    }
  }
  return frames;
}

// The CPU time of each pull, in milliseconds. The talkers are in step, so all their work falls in one pull.
std::vector<double> time_pulls(const std::vector<sdk::VoiceMessage::EncodedFrame>& frames) {
  const auto exchange = std::make_unique<sdk::Exchange>();
  sdk::SoundTable sounds;
  sdk::Renderer renderer(*exchange, sounds, {.channels = 2}, kStalledTalkers);
  Time now;
  const auto send = [&](const auto& body_for) {
    for (std::uint32_t talker = 1; talker <= kStalledTalkers; ++talker) {
      if (!exchange->voice.try_enqueue({sdk::TransmissionId{talker}, 0, now, body_for(talker)})) {
        throw std::runtime_error("the burst did not fit the queue to pull");
      }
    }
  };
  send([](std::uint32_t talker) {
    return sdk::VoiceMessage::Open{model::TalkerId{talker},
                                   {.reception = {{.radio_effect = true}}, .route = {.gain = 1}}};
  });

  std::vector<double> times;
  for (playout::Tick pull = 0, next = 0; pull < 2 * kCallTicks;
       ++pull, now += dsp::to_duration(dsp::kBlock)) {
    const bool stalled = pull / 2 >= kStallFrom && pull / 2 < kStallUntil;
    for (; !stalled && next <= pull / 2; ++next) send([&](std::uint32_t) { return frames[next]; });
    std::array<float, 2 * dsp::kBlock> played{};
    const Duration before = cpu_time_of(CLOCK_THREAD_CPUTIME_ID);
    renderer.pull(played, nullptr, now);
    times.push_back(
        std::chrono::duration<double, std::milli>(cpu_time_of(CLOCK_THREAD_CPUTIME_ID) - before).count());
  }
  if (exchange->outcomes[std::to_underlying(playout::PlayoutObserver::Outcome::kPlayed)] <
      kStalledTalkers * (kCallTicks - 2 * (kStallUntil - kStallFrom))) {
    throw std::runtime_error("the talkers were not all played");
  }
  return times;
}

}  // namespace

Report stall_report(const AudioOptions& options) {
  const auto frames = encode_call(load_speech(options.speech), options.seed);
  std::array<std::vector<double>, kStallRuns> runs;
  for (auto& run : runs) run = time_pulls(frames);
  // Every run does the same work in each pull, so the median takes out the machine's own hiccups.
  std::vector<double> times;
  times.reserve(runs[0].size());
  for (const auto [a, b, c] : std::views::zip(runs[0], runs[1], runs[2])) times.push_back(median({a, b, c}));

  const auto slowest = [&](playout::Tick from, playout::Tick until) {
    return std::ranges::max(std::span(times).subspan(2 * from, 2 * (until - from)));
  };
  return {{"talkers", kStalledTalkers},
          {"block_ms", 10},
          {"slowest_pull_ms", slowest(0, kCallTicks)},
          {"before_ms", slowest(0, kStallFrom)},
          {"concealing_ms", slowest(kStallFrom, kStallUntil)},
          {"resuming_ms", slowest(kStallUntil, kStallUntil + 1)},
          {"catching_up_ms", slowest(kStallUntil + 1, kCallTicks)}};
}

}  // namespace wilco::bench
