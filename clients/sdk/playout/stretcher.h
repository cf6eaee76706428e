#pragma once

#include "libs/dsp/stretch.h"

namespace wilco::playout {

// Decides when a change of delay is worth hearing. Pauses take small corrections for free; speech is touched
// only when the error is large or will not go away.
class Stretcher {
 public:
  // Whether adjust() would speed speech up, which it does better with two frames than with one.
  bool is_hurrying(dsp::Samples excess) const;

  // `buffer` holds `size` samples, a frame or more, that are about to play `excess` later than they should
  // (earlier, if negative), and has room for dsp::kMaxPeriod more. Returns the new size.
  std::size_t adjust(std::span<float> buffer, std::size_t size, dsp::Samples excess);

 private:
  bool is_pause(std::span<const float> pcm);
  std::size_t speed_up(std::span<float> pcm, dsp::Samples excess);

  float speech_level_ = 0;
  int quiet_frames_ = 0;  // All three in a row.
  int frames_early_ = 0;
  int frames_late_ = 0;
  dsp::Samples allowance_ = 0;  // How much may still be taken out, to keep to the pace.
};

}  // namespace wilco::playout
