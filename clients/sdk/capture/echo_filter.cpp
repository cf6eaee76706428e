#include "clients/sdk/capture/echo_filter.h"

namespace wilco::capture {
namespace {

constexpr float kBlockShare = float{dsp::kBlock} / dsp::kFftSize;
constexpr float kErrorMemory = 0.5F;
constexpr float kErrorWeight = 1;
// Successive frames of speech are alike, so each teaches less than the theory for independent ones says.
constexpr float kInformationShare = 0.5F;
constexpr float kPriorDecay = 0.65F;  // From one partition to the next: a reverberation time of 320 ms.
constexpr float kPriorTail = 0.3F;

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
    scale[k] = kBlockShare / (scale[k] + kErrorWeight * error_power_[k]);
  }
  const float volatility = volatility_;
  for (std::size_t p = 0; p < kPartitions; ++p) {
    const dsp::Spectrum x = reference[p];
    dsp::Spectrum& w = weights_[p];
    dsp::PowerSpectrum& uncertainty = uncertainty_[p];
    for (std::size_t k = 0; k < dsp::kBins; ++k) {
      const float step = uncertainty[k] * scale[k];
      w.re[k] += step / kBlockShare * (x.re[k] * e.re[k] + x.im[k] * e.im[k]);
      w.im[k] += step / kBlockShare * (x.re[k] * e.im[k] - x.im[k] * e.re[k]);
      const float left = uncertainty[k] * (1 - kInformationShare * kBlockShare * step * x.power(k));
      uncertainty[k] = left + volatility * (std::max(w.power(k), left) - left) + 1e-12F;
    }
  }
  // The early partitions hold most of the response. The rest take turns, as each costs two transforms.
  constrain(0);
  constrain(1 + turn_ % 3);
  constrain(4 + 2 * turn_ % (kPartitions - 4));
  constrain(5 + 2 * turn_ % (kPartitions - 4));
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
