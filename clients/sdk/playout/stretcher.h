#pragma once

#include "libs/dsp/stretch.h"

namespace wilco::playout {

// Decides when a change of delay is worth hearing. Pauses take small corrections for free; speech is touched
// only when the error is large or will not go away.
class Stretcher {
 public:
  // Whether adjust() would do better with two frames than with one.
  bool wants_more(dsp::Samples excess) const;

  // `buffer` holds `size` samples that are about to play `excess` later than they should (earlier, if
  // negative), and has room for dsp::kMaxPeriod more. Returns the new size.
  std::size_t adjust(std::span<float> buffer, std::size_t size, dsp::Samples excess);

 private:
  bool is_pause(std::span<const float> pcm);

  float speech_level_ = 0;
  int frames_late_ = 0;  // In a row.
};

}  // namespace wilco::playout
