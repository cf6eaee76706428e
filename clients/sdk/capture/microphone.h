#pragma once

#include "clients/sdk/capture/capture_chain.h"
#include "clients/sdk/capture/gate.h"
#include "libs/dsp/tape.h"

namespace wilco::capture {

struct MicrophoneSettings {
  bool live = true;  // Off: nothing is read, and nothing sent.
  bool echo_cancel = true;
  bool noise_filter = true;
  bool auto_gain = true;
  float gain = 1;
  GateSettings gate;
  EncoderSettings encoder;
};

// Takes blocks from the captured tape through the capture chain, the gate and the encoder, at the right
// times.
//
// It is asleep while nothing could be sent and the speakers are silent; training, with only the echo
// canceller running, while they play; and awake while a key is down or the voice may open the gate. Changes
// of the controls queue up by their position on the tape, and each meets the very sample that was being
// captured when it happened, however late this thread runs. The tapes and the uplink outlive it.
class Microphone {
 public:
  Microphone(const dsp::Tape& captured, const EchoReferences& references, Uplink& uplink);

  void configure(const MicrophoneSettings& settings, Time now);
  // The controls changed when the captured tape was at `position`.
  void set_controls(const Controls& controls, dsp::Samples position, Time now);
  // Ends a transmission now. A key that is still held starts another.
  void interrupt(Time now) { gate_.close(now); }
  // Ends a transmission with no further frame. Nothing that has been captured so far is ever sent.
  void abort(Time now);
  void set_effect(CaptureChain::Effect effect) { chain_.set_effect(std::move(effect)); }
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

  void wake(dsp::Samples end, Time now);
  void process_block(dsp::Samples end, Time now);
  void pass_gate(const dsp::Block& block, Time now);
  void handle_starvation(dsp::Samples end, Time now);
  void apply_all_changes(Time now);

  const dsp::Tape& captured_;
  MicrophoneSettings settings_;
  CaptureChain chain_;
  Framer framer_;
  Gate gate_;
  std::deque<Change> changes_;

  dsp::Samples position_ = 0;  // Of the next block.
  bool awake_ = false;
  dsp::Samples seen_end_ = 0;
  Time last_input_;
  Time paced_until_;
};

}  // namespace wilco::capture
