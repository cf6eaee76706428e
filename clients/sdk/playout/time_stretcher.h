#pragma once

#include "libs/dsp/stretch.h"

namespace wilco::playout {

// Moves one talkspurt's delay toward its target by changing the length of decoded audio. Every change can be
// heard, and a radio call is usually over in a few seconds, which sheds its delay for free. So it leaves
// those seconds alone. In a talkspurt that goes on, it corrects any error in the pauses, and one that
// outlasts them in speech, a pitch period at a time (NetEq's accelerate and preemptive expand).
class TimeStretcher {
 public:
  // The delay was needed after all, so the wait before speeding up starts again.
  void on_underrun() { excess_sum_ = 0; }
  // The delay will not be needed again, so there is no reason to wait.
  void on_link_improved();

  // Whether adjust() may shorten the audio, which it does better with two frames than with one.
  bool wants_two_frames(dsp::Samples excess) const;

  // `buffer` holds `size` samples, a frame or more, that are about to play `excess` later than they should
  // (earlier, if negative), and has room for dsp::kMaxPeriod more. Returns the new size.
  std::size_t adjust(std::span<float> buffer, std::size_t size, dsp::Samples excess);

 private:
  void follow(std::span<const float> pcm, dsp::Samples excess);
  bool shortens_pause(dsp::Samples excess) const;
  bool accelerates(dsp::Samples excess) const;
  std::size_t accelerate(std::span<float> pcm, dsp::Samples excess);

  dsp::Samples age_ = 0;
  float speech_level_ = 0;
  dsp::Samples quiet_for_ = 0;
  dsp::Samples early_for_ = 0;
  dsp::Samples excess_sum_ = 0;  // The excess times how long it has lasted.
  dsp::Samples allowance_ = 0;   // How much may still be taken out of speech, to keep to the pace.
};

}  // namespace wilco::playout
