#pragma once

#include <utility>

#include "libs/dsp/audio.h"

namespace wilco::dsp {

inline constexpr float kEmphasis = 0.95F;  // A corner at 390 Hz.

// Tilts the spectrum up by 6 dB an octave, which makes that of speech about flat.
class PreEmphasis {
 public:
  void process(std::span<float> pcm) {
    for (float& sample : pcm) sample -= kEmphasis * std::exchange(last_, sample);
  }

 private:
  float last_ = 0;
};

// The inverse.
class DeEmphasis {
 public:
  void process(std::span<float> pcm) {
    for (float& sample : pcm) last_ = sample += kEmphasis * last_;
    if (std::abs(last_) < 1e-12F) last_ = 0;  // Denormal numbers are slow.
  }

 private:
  float last_ = 0;
};

}  // namespace wilco::dsp
