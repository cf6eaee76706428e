#pragma once

#include "clients/sdk/capture/activity.h"
#include "libs/dsp/audio.h"

namespace wilco::capture {

// Automatic gain control: brings speech to one level, and leaves the pauses as quiet as they came.
//
// The gain is at rest until the recent speech is more than 3 dB off the target, and then moves until it is on
// it, so the rise and fall of a sentence survive. It learns and moves only during speech. Any boost is
// withdrawn between words, as by an expander, so that the room's noise does not come up with the voice.
class AutoGain {
 public:
  static constexpr float kTarget = 0.1F;  // RMS of voiced speech: -20 dBFS.

  // `block` has been multiplied by the player's `manual_gain`, which moves the target too.
  void process(dsp::Block& block, const BlockAnalysis& analysis, float manual_gain);

 private:
  void adapt(float manual_gain);

  std::array<float, 120> powers_{};  // Of the latest blocks of speech, without the manual gain.
  std::size_t speech_blocks_ = 0;
  float speech_level_ = 0;
  int blocks_since_speech_ = 0;
  bool moving_ = false;
  float gain_db_ = 0;

  int hold_blocks_ = 0;
  float applied_ = 1;
};

}  // namespace wilco::capture
