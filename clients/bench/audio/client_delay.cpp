#include "clients/bench/audio/client_delay.h"

#include "clients/bench/common/report.h"
#include "libs/loop/loop.h"

namespace wilco::bench {
namespace {

constexpr std::size_t kSpokenBlocks = 200;
constexpr std::size_t kTailBlocks = 40;
constexpr std::size_t kMatchLength = dsp::milliseconds(100);
constexpr std::size_t kLongestLag = dsp::milliseconds(300);

std::optional<std::size_t> lag_of(std::span<const float> part, std::span<const float> heard) {
  std::optional<std::size_t> best;
  float best_correlation = 0.7F;
  const float part_power = dsp::dot(part, part);
  for (std::size_t lag = 0; lag < kLongestLag; ++lag) {
    const auto here = heard.subspan(lag, part.size());
    const float correlation = dsp::dot(part, here) / std::sqrt(part_power * dsp::dot(here, here) + 1e-12F);
    if (correlation <= best_correlation) continue;
    best_correlation = correlation;
    best = lag;
  }
  return best;
}

// One transmission. Each pull comes `phase` after a push.
double delay_ms(sdk::Client& talker, sdk::Client& listener, std::span<const float> said, Duration phase) {
  Pcm heard((kSpokenBlocks + kTailBlocks) * dsp::kBlock);
  Time due = loop::now();
  for (std::size_t at = 0; at < heard.size(); at += dsp::kBlock) {
    talker.set_key(sdk::Key::kPrimary, at < kSpokenBlocks * dsp::kBlock);
    std::this_thread::sleep_until(due += std::chrono::milliseconds(10));
    talker.push(said.subspan(at, dsp::kBlock));
    std::this_thread::sleep_until(due + phase);
    listener.pull(std::span(heard).subspan(at, dsp::kBlock));
  }
  std::vector<double> delays;
  for (std::size_t at = 0; at < kSpokenBlocks * dsp::kBlock; at += kMatchLength) {
    const auto lag = lag_of(said.subspan(at, kMatchLength), std::span(heard).subspan(at));
    if (!lag) continue;
    const Duration delay = dsp::to_duration(static_cast<dsp::Samples>(*lag) + dsp::kBlock) + phase;
    delays.push_back(std::chrono::duration<double, std::milli>(delay).count());
  }
  if (delays.size() < 3) throw std::runtime_error("what was heard does not match what was said");
  return median(delays);
}

}  // namespace

std::vector<double> client_delays(ClientRoom& room, bool noise_filter, const Pcm& speech) {
  if (speech.size() < (kSpokenBlocks + kTailBlocks) * dsp::kBlock)
    throw std::runtime_error("give 3 s of speech or more");
  std::vector<double> delays;
  for (int phase_ms = 1; phase_ms < 10; phase_ms += 2) {
    const auto talker = room.join({.settings = {.noise_filter = noise_filter, .echo_cancel = false}});
    // The radio's filter adds no delay, but it would turn the phases that are being matched.
    const auto listener = room.join({.settings = {.radio_effect = false}, .output = {.channels = 1}});
    const std::chrono::milliseconds phase(phase_ms);
    delay_ms(*talker, *listener, speech, phase);  // The listener learns the link.
    delays.push_back(delay_ms(*talker, *listener, speech, phase));
  }
  return delays;
}

}  // namespace wilco::bench
