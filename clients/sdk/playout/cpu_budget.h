#pragma once

#include "libs/dsp/audio.h"

namespace wilco::playout {

// The optional work that may still be done in this pull, by all talkers together. A stall of the listener's
// own link stops every talker at once, and the best for each would overrun the sound card's deadline.
class CpuBudget {
 public:
  // Roughly how long each takes, in the time that a sample plays.
  static constexpr dsp::Samples kFirstDeepConcealment = 36;  // It also analyses the speech before it.
  static constexpr dsp::Samples kDeepConcealment = 14;
  static constexpr dsp::Samples kDecodingAhead = 8;

  // Allows 15% of the pull's time, and always one piece of work.
  void refill(dsp::Samples pull_size) { left_ = std::max(kFirstDeepConcealment, pull_size * 15 / 100); }

  bool take(dsp::Samples cost) {
    if (cost > left_) return false;
    left_ -= cost;
    return true;
  }

 private:
  dsp::Samples left_ = 0;
};

}  // namespace wilco::playout
