#include "clients/sdk/capture/capture_chain.h"

#include <utility>

namespace wilco::capture {
namespace {

constexpr dsp::Samples kCatchUpBlocks = 80;
// Whatever gets past the noise filter at this level is meant to be heard, even if it is steady.
constexpr float kAlwaysActiveLevel = 0.024F;
constexpr float kLoudestEffect = 16;  // The limiter brings it down.
constexpr float kAudibleEffect = 0.002F;

}  // namespace

CaptureChain::CaptureChain(const dsp::Tape& captured, const EchoReferences& references)
    : captured_(captured), echo_canceller_(references) {}

void CaptureChain::configure(const CaptureOptions& options) {
  if (options.noise_filter && !options_.noise_filter && denoiser_) denoiser_->restart();
  if (options.auto_gain != options_.auto_gain) auto_gain_ = {};
  options_ = options;
}

void CaptureChain::restart() {
  if (denoiser_) denoiser_->restart();
  gain_ = options_.gain;
}

void CaptureChain::discard_before(dsp::Samples position) {
  first_wanted_ = position;
  restart();
}

void CaptureChain::train(dsp::Samples position, dsp::Samples end) {
  catch_up(position, end);
  dsp::Block block;
  clean(position, end, options_.echo_cancel, block);
}

BlockAnalysis CaptureChain::process(dsp::Samples position, dsp::Samples end, dsp::Block& out) {
  catch_up(position, end);
  const VoiceDetector::Verdict voice = clean(position, end, options_.echo_cancel, out);
  std::fill_n(out.begin(), std::clamp<dsp::Samples>(first_wanted_ - position, 0, dsp::kBlock), 0.0F);
  if (options_.noise_filter) {
    if (!denoiser_) denoiser_.emplace();
    denoiser_->process(out, voice.note);
  }
  dsp::ramp(out, std::exchange(gain_, options_.gain), options_.gain);

  BlockAnalysis analysis{voice.activity, voice.speech, dsp::rms(out)};
  if (options_.auto_gain) auto_gain_.process(out, analysis, gain_);
  if (analysis.level > kAlwaysActiveLevel) analysis.activity = Activity::kActive;
  if (gain_ == 0) analysis = {};
  if (effect_) apply_effect(out, analysis);
  limiter_.process(out);
  return analysis;
}

// After a sleep the tape still holds the last moments, so hum, background and echo are known by the time the
// first word is sent.
void CaptureChain::catch_up(dsp::Samples position, dsp::Samples end) {
  if (position == next_position_) return;
  hum_filter_ = {};
  dsp::Block block;
  for (dsp::Samples back = std::min(kCatchUpBlocks, position / dsp::kBlock); back > 0; --back) {
    clean(position - back * dsp::kBlock, end, false, block);
    echo_canceller_.listen(block);
  }
}

VoiceDetector::Verdict CaptureChain::clean(dsp::Samples position, dsp::Samples end, bool cancel_echo,
                                           dsp::Block& out) {
  next_position_ = position + dsp::kBlock;
  captured_.read(position, out);
  hum_filter_.process(out);
  const bool only_echo = cancel_echo && next_position_ <= end && echo_canceller_.process(out, position, end);
  if (!only_echo) return voice_detector_.classify(out);
  voice_detector_.skip();
  return {};
}

// What the effect adds, such as a reverb's tail, is sent while the gate is open, but does not open it.
void CaptureChain::apply_effect(dsp::Block& block, BlockAnalysis& analysis) {
  const float before = dsp::rms(block);
  effect_(block);
  for (float& sample : block) sample = kLoudestEffect * dsp::to_unit(sample / kLoudestEffect);
  if (dsp::rms(block) > 2 * before + kAudibleEffect) analysis.activity = Activity::kActive;
}

}  // namespace wilco::capture
