#include "clients/sdk/capture/echo_filter.h"

namespace wilco::capture {
namespace {

constexpr float kBlockShare = float{dsp::kBlock} / dsp::kFftSize;
constexpr float kErrorMemory = 0.5F;
// Successive frames of speech are alike, so each teaches less than the theory for independent ones says.
constexpr float kInformationShare = 0.5F;
constexpr float kPriorDecay = 0.65F;  // From one partition to the next: a reverberation time of 320 ms.
constexpr float kPriorTail = 0.3F;  // The second partition's, over that of the first, with the direct sound.

// One partition's Kalman step. `scale` is the inverse of the power that the error `e` was expected to have.
void update_partition(dsp::Spectrum& __restrict w, dsp::PowerSpectrum& __restrict uncertainty,
                      const dsp::Spectrum& x, const dsp::Spectrum& e, const dsp::PowerSpectrum& scale,
                      float volatility) {
  for (std::size_t k = 0; k < dsp::kBins; ++k) {
    const float gain = uncertainty[k] * scale[k];
    w.re[k] += gain * (x.re[k] * e.re[k] + x.im[k] * e.im[k]);
    w.im[k] += gain * (x.re[k] * e.im[k] - x.im[k] * e.re[k]);
    const float left =
        uncertainty[k] * (1 - kInformationShare * kBlockShare * kBlockShare * gain * x.power(k));
    uncertainty[k] = left + volatility * (std::max(w.power(k), left) - left) + 1e-12F;
  }
}

}  // namespace

dsp::Block EchoFilter::predict(const SpectrumHistory& reference) const {
  dsp::Spectrum echo;
  for (std::size_t p = 0; p < reference.size(); ++p) echo.add_product(weights_[p], reference[p]);
  return dsp::last_block(echo);
}

void EchoFilter::add_misadjustment(const SpectrumHistory& reference, dsp::PowerSpectrum& power) const {
  for (std::size_t p = 0; p < kPartitions; ++p) {
    const dsp::Spectrum& x = reference[p];
    const dsp::PowerSpectrum& uncertainty = uncertainty_[p];
    for (std::size_t k = 0; k < dsp::kBins; ++k) power[k] += kBlockShare * uncertainty[k] * x.power(k);
  }
}

void EchoFilter::adapt(const SpectrumHistory& reference, const dsp::Block& error) {
  dsp::FftFrame padded{};
  dsp::slide(padded, error);
  const dsp::Spectrum e = dsp::fft(padded);
  dsp::PowerSpectrum scale{};
  add_misadjustment(reference, scale);
  for (std::size_t k = 0; k < dsp::kBins; ++k) {
    error_power_[k] = kErrorMemory * error_power_[k] + (1 - kErrorMemory) * e.power(k) + 1e-10F;
    scale[k] = 1 / (scale[k] + error_power_[k]);
  }
  for (std::size_t p = 0; p < kPartitions; ++p) {
    update_partition(weights_[p], uncertainty_[p], reference[p], e, scale, volatility_);
  }
  // They take turns, as each costs two transforms. The early ones hold most of the response.
  constrain(turn_ % 2 == 0 ? 0 : 1 + turn_ / 2 % 3);
  constrain(4 + turn_ % (kPartitions - 4));
  ++turn_;
}

// Taps beyond a block's length would wrap round in the circular convolution.
void EchoFilter::constrain(std::size_t partition) {
  dsp::FftFrame taps = dsp::inverse_fft(weights_[partition]);
  std::fill(taps.begin() + dsp::kBlock, taps.end(), 0.0F);
  weights_[partition] = dsp::fft(taps);
}

void EchoFilter::doubt(float power_gain) {
  for (std::size_t p = 0; p < kPartitions; ++p) {
    for (float& uncertainty : uncertainty_[p]) uncertainty = std::max(uncertainty, power_gain);
    power_gain *= p == 0 ? kPriorTail : kPriorDecay;
  }
}

}  // namespace wilco::capture
