#pragma once

#include "libs/dsp/audio.h"

namespace wilco::dsp {

inline constexpr std::size_t kFftSize = 1024;
inline constexpr std::size_t kBins = kFftSize / 2 + 1;  // 47 Hz apart.

using FftFrame = std::array<float, kFftSize>;
using PowerSpectrum = std::array<float, kBins>;

// The real and imaginary parts are kept apart, so that loops over the bins run in vectors.
struct Spectrum {
  float power(std::size_t bin) const { return re[bin] * re[bin] + im[bin] * im[bin]; }
  // Adds the product of `a` and `b`: the spectrum of their circular convolution.
  void add_product(const Spectrum& a, const Spectrum& b);

  std::array<float, kBins> re{};
  std::array<float, kBins> im{};
};

// Not scaled. inverse_fft undoes it exactly.
Spectrum fft(const FftFrame& frame);
FftFrame inverse_fft(const Spectrum& spectrum);

// Moves `block` in at the frame's end.
inline void slide(FftFrame& frame, const Block& block) {
  std::ranges::copy(block, std::shift_left(frame.begin(), frame.end(), kBlock));
}

// The last block of the inverse, which is the part that overlap-save convolution keeps.
Block last_block(const Spectrum& spectrum);

}  // namespace wilco::dsp
