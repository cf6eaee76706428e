#pragma once

#include <memory>
#include <vector>

#include "libs/dsp/audio.h"

struct SpeexResamplerState_;

namespace wilco::dsp {

// Changes the rate of interleaved samples. Only the constructor allocates. Equal rates are a plain copy.
class Resampler {
 public:
  struct Progress {
    std::size_t read = 0;  // Both in frames.
    std::size_t written = 0;
  };

  Resampler(int from_hz, int to_hz, int channels);

  // It may stop short: call again with the rest of the input.
  Progress process(std::span<const float> in, std::span<float> out);
  // In output frames.
  int delay() const;

 private:
  std::unique_ptr<SpeexResamplerState_, void (*)(SpeexResamplerState_*)> state_;
  std::size_t channels_;
  Progress cycle_;           // The two rates, in lowest terms.
  std::size_t silence_ = 0;  // Frames of it that were last read.
};

// A whole recording, with no delay and the same duration.
std::vector<float> resample(std::vector<float> pcm, int from_hz, int to_hz, int channels);

}  // namespace wilco::dsp
