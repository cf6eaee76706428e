#include "clients/sdk/capture/bands.h"

#include <numbers>
#include <numeric>

namespace wilco::capture {
namespace {

constexpr std::size_t kBlocksPerMinimum = 25;
constexpr std::size_t kSettlingBlocks = 3;
constexpr float kSmoothing = 0.3F;
constexpr float kMinimumBias = 1.7F;  // The mean of noise, over its smoothed minimum.
constexpr float kLeastPower = 1e-10F;

}  // namespace

dsp::Spectrum latest_spectrum(dsp::FftFrame frame) {
  static const dsp::FftFrame kWindow = [] {
    constexpr double kFall = 96;
    dsp::FftFrame window;
    for (double i = 0.5; float& value : window) {
      const double along = std::min(i / (dsp::kFftSize - kFall), (dsp::kFftSize - i) / kFall);
      value = static_cast<float>(std::sin(std::numbers::pi / 2 * along));
      ++i;
    }
    return window;
  }();
  for (std::size_t i = 0; i < frame.size(); ++i) frame[i] *= kWindow[i];
  return dsp::fft(frame);
}

Bands band_sums(const dsp::PowerSpectrum& power) {
  Bands sums;
  for (std::size_t b = 0; b < kBands; ++b) {
    sums[b] = std::reduce(power.begin() + kBandEdges[b], power.begin() + kBandEdges[b + 1]);
  }
  return sums;
}

Bands band_powers(const dsp::Spectrum& spectrum) {
  dsp::PowerSpectrum power;
  for (std::size_t k = 0; k < dsp::kBins; ++k) power[k] = spectrum.power(k);
  return band_sums(power);
}

void BandBackground::add(const Bands& power) {
  const float smoothing = blocks_ < kSettlingBlocks ? 1 : kSmoothing;
  for (std::size_t b = 0; b < kBands; ++b)
    smoothed_[b] += smoothing * (power[b] + kLeastPower - smoothed_[b]);
  if (blocks_ < kSettlingBlocks) {
    minima_.fill(smoothed_);
  } else if (blocks_ % kBlocksPerMinimum == 0) {
    std::shift_right(minima_.begin(), minima_.end(), 1);
    minima_[0] = smoothed_;
  }
  const bool known = ++blocks_ > kBlocksPerMinimum;
  for (std::size_t b = 0; b < kBands; ++b) {
    float least = minima_[0][b] = std::min(minima_[0][b], smoothed_[b]);
    for (const Bands& minimum : minima_) least = std::min(least, minimum[b]);
    power_[b] = known ? kMinimumBias * least : kLeastPower;
  }
}

}  // namespace wilco::capture
