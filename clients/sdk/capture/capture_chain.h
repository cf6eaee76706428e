#pragma once

#include <functional>

#include "clients/sdk/capture/auto_gain.h"
#include "clients/sdk/capture/block_limiter.h"
#include "clients/sdk/capture/denoiser.h"
#include "clients/sdk/capture/echo_canceller.h"
#include "clients/sdk/capture/echo_references.h"
#include "clients/sdk/capture/hum_filter.h"
#include "clients/sdk/capture/voice_detector.h"

namespace wilco::capture {

struct CaptureOptions {
  bool echo_cancel = true;
  bool noise_filter = true;
  bool auto_gain = true;
  float gain = 1;
};

// The signal's way from the captured tape to the gate: hum filter, echo canceller, voice detector, noise
// filter, manual and automatic gain, the game's effect, limiter. Only the noise filter delays it.
class CaptureChain {
 public:
  // Changes one block in place.
  using Effect = std::function<void(std::span<float>)>;

  CaptureChain(const dsp::Tape& captured, const EchoReferences& references);

  void configure(const CaptureOptions& options);
  void set_effect(Effect effect) { effect_ = std::move(effect); }
  dsp::Samples delay() const { return options_.noise_filter ? Denoiser::delay() : 0; }

  // Fills `out` from the block at `position` of the tape, which now ends at `end`.
  BlockAnalysis process(dsp::Samples position, dsp::Samples end, dsp::Block& out);
  // Only learns from that block.
  void train(dsp::Samples position, dsp::Samples end);
  // Drops the audio that is inside.
  void restart();
  // The same, and from now on what is before `position` comes out as silence.
  void discard_before(dsp::Samples position);

 private:
  void catch_up(dsp::Samples position, dsp::Samples end);
  VoiceDetector::Verdict clean(dsp::Samples position, dsp::Samples end, bool cancel_echo, dsp::Block& out);
  void apply_effect(dsp::Block& block, BlockAnalysis& analysis);

  const dsp::Tape& captured_;
  CaptureOptions options_;
  HumFilter hum_filter_;
  EchoCanceller echo_canceller_;
  VoiceDetector voice_detector_;
  std::optional<Denoiser> denoiser_;  // Made on first use.
  AutoGain auto_gain_;
  Effect effect_;
  BlockLimiter limiter_;

  dsp::Samples next_position_ = 0;
  dsp::Samples first_wanted_ = 0;
  float gain_ = 1;
};

}  // namespace wilco::capture
