#pragma once

#include "libs/dsp/audio.h"

namespace wilco::capture {

// A peak limiter that looks ahead within each block, so it adds no delay and bends no waveform: it only
// ramps the gain. Below its ceiling it changes nothing.
class BlockLimiter {
 public:
  static constexpr float kCeiling = 0.89F;  // -1 dBFS, as the codec overshoots.

  // The samples must be finite.
  void process(dsp::Block& block);

 private:
  float gain_ = 1;
  int hold_blocks_ = 0;
};

}  // namespace wilco::capture
