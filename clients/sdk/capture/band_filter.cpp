#include "clients/sdk/capture/band_filter.h"

#include <utility>

namespace wilco::capture {
namespace {

constexpr std::size_t kFilterFade = 96;

// Straight lines between the bands' centres.
dsp::Spectrum log_magnitude(Bands gains) {
  for (float& gain : gains) gain = std::log(gain);
  const auto centre = [](std::size_t band) { return (kBandEdges[band] + kBandEdges[band + 1]) / 2; };
  dsp::Spectrum spectrum;
  std::fill_n(spectrum.re.begin(), centre(0), gains.front());
  for (std::size_t b = 0; b + 1 < kBands; ++b) {
    const float step = (gains[b + 1] - gains[b]) / static_cast<float>(centre(b + 1) - centre(b));
    for (std::size_t k = centre(b); k < centre(b + 1); ++k) {
      spectrum.re[k] = gains[b] + step * static_cast<float>(k - centre(b));
    }
  }
  std::fill(spectrum.re.begin() + centre(kBands - 1), spectrum.re.end(), gains.back());
  return spectrum;
}

// By folding the cepstrum onto its causal half.
dsp::Spectrum minimum_phase(const Bands& gains) {
  dsp::FftFrame cepstrum = dsp::inverse_fft(log_magnitude(gains));
  for (std::size_t i = 1; i < cepstrum.size(); ++i) cepstrum[i] *= i < dsp::kFftSize / 2 ? 2 : 0;
  dsp::Spectrum response = dsp::fft(cepstrum);
  for (std::size_t k = 0; k < dsp::kBins; ++k) {
    const float magnitude = std::exp(response.re[k]);
    response.re[k] = magnitude * std::cos(response.im[k]);
    response.im[k] = magnitude * std::sin(response.im[k]);
  }
  return response;
}

dsp::Block filtered(const dsp::Spectrum& input, const dsp::Spectrum& response) {
  dsp::Spectrum output;
  output.add_product(input, response);
  return dsp::last_block(output);
}

}  // namespace

BandFilter::BandFilter() {
  gains_.fill(1);
  response_.re.fill(1);
}

void BandFilter::process(dsp::Block& block, const dsp::FftFrame& frame, const Bands& gains) {
  const bool same =
      std::ranges::equal(gains, gains_, [](float a, float b) { return std::abs(a - b) < 0.02F * a; });
  if (same && std::ranges::min(gains_) > 0.98F) return;
  const dsp::Spectrum input = dsp::fft(frame);
  block = filtered(input, response_);
  if (same) return;
  gains_ = gains;
  response_ = minimum_phase(gains);
  const dsp::Block as_before = std::exchange(block, filtered(input, response_));
  dsp::crossfade(as_before, std::span(block).first<kFilterFade>());
}

}  // namespace wilco::capture
