#pragma once

#include "clients/sdk/capture/denoiser.h"
#include "clients/sdk/capture/echo_canceller.h"
#include "clients/sdk/capture/gate.h"
#include "libs/dsp/tape.h"

namespace wilco::capture {

struct MicrophoneSettings {
  bool live = true;  // Off: nothing is read, and nothing sent.
  bool echo_cancel = true;
  bool noise_filter = true;
  float gain = 1;
  GateSettings gate;
  EncoderSettings encoder;
};

// The capture chain: echo canceller, denoiser, gain, gate, encoder. It reads the captured tape only while
// there is a use for it. The references outlive it.
class Microphone {
 public:
  Microphone(const dsp::Tape& captured, const dsp::Tape& played, Uplink& uplink);

  void configure(const MicrophoneSettings& settings, Time now);
  // The controls changed when the captured tape was at `position`.
  void set_controls(const Controls& controls, dsp::Samples position, Time now);
  // Ends a transmission now. A key that is still held starts another.
  void interrupt(Time now) { gate_.close(now); }
  void wait_for_pause() { gate_.wait_for_pause(); }

  // Works through what has been captured, and returns when to call again. Nobody can wake it from the
  // capture thread, so it aims at the moment the next block is due. While `speakers_busy`, it keeps the echo
  // canceller in training.
  Time poll(bool speakers_busy, Time now);

  // False when nothing can be sent until the controls or the settings change.
  bool is_listening() const { return settings_.live && (gate_.is_listening() || !changes_.empty()); }

 private:
  struct Change {
    dsp::Samples position;
    Controls controls;
  };

  dsp::Samples delay() const { return settings_.noise_filter ? Denoiser::delay() : 0; }
  void wake(dsp::Samples end, Time now);
  void process_block(dsp::Samples end, Time now);
  bool denoise(dsp::Block& block);
  void pass_gate(const dsp::Block& block, Time now);
  void handle_starvation(dsp::Samples end, Time now);
  void apply_all_changes(Time now);

  const dsp::Tape& captured_;
  MicrophoneSettings settings_;
  EchoCanceller echo_;
  std::optional<Denoiser> denoiser_;  // Made on first use.
  Framer framer_;
  Gate gate_;
  std::deque<Change> changes_;

  dsp::Samples position_ = 0;  // Of the next block.
  bool awake_ = false;
  float gain_ = 1;
  dsp::Samples seen_end_ = 0;
  Time last_input_;
  Time paced_until_;
};

}  // namespace wilco::capture
