#pragma once

#include "libs/dsp/fft.h"

namespace wilco::capture {

// About as wide as the ear's critical bands.
inline constexpr std::size_t kBands = 22;
inline constexpr std::array<std::size_t, kBands + 1> kBandEdges{
    0, 3, 6, 9, 12, 15, 19, 23, 28, 34, 41, 49, 58, 69, 82, 98, 118, 142, 172, 220, 280, 360, dsp::kBins};
using Bands = std::array<float, kBands>;

// Under a window that rises slowly and falls quickly, so that it sees the frame's newest block.
dsp::Spectrum latest_spectrum(dsp::FftFrame frame);

Bands band_sums(const dsp::PowerSpectrum& power);
Bands band_powers(const dsp::Spectrum& spectrum);

// The power of the steady background in each band, by minimum statistics over the last two seconds.
class BandBackground {
 public:
  void add(const Bands& power);
  // Next to nothing at first, in case the signal starts in mid-word.
  const Bands& power() const { return power_; }

 private:
  Bands smoothed_{};
  std::array<Bands, 8> minima_{};  // Of a quarter of a second each, newest first.
  std::size_t blocks_ = 0;
  Bands power_{};
};

}  // namespace wilco::capture
