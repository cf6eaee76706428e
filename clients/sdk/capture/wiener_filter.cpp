#include "clients/sdk/capture/wiener_filter.h"

#include <utility>

namespace wilco::capture {
namespace {

constexpr float kSpeechMemory = 0.6F;
constexpr float kNoiseMargin = 1.3F;
constexpr float kLeastWienerGain = 0.05F;

}  // namespace

void WienerFilter::process(const dsp::Block& input, dsp::Block& filtered) {
  dsp::slide(input_, input);
  dsp::slide(filtered_, filtered);
  const Bands next = band_powers(latest_spectrum(input_));
  const Bands left = band_powers(latest_spectrum(filtered_));
  noise_.add(next);
  Bands gains;
  for (std::size_t b = 0; b < kBands; ++b) {
    const float power = std::exchange(last_power_[b], next[b]);
    const float noise = kNoiseMargin * noise_.power()[b];
    const float fresh = std::max((power + next[b]) / 2 - noise, 0.0F);
    const float speech = kSpeechMemory * last_speech_[b] + (1 - kSpeechMemory) * fresh;
    const float wanted = std::max(speech / (speech + noise), kLeastWienerGain);
    last_speech_[b] = wanted * wanted * power;
    const float applied = std::sqrt(std::min((left[b] + 1e-12F) / (power + 1e-12F), 1.0F));
    gains[b] = std::min(wanted / applied, 1.0F);
  }
  filter_.process(filtered, filtered_, gains);
}

void WienerFilter::restart() {
  input_ = filtered_ = {};
  last_power_ = last_speech_ = {};
}

}  // namespace wilco::capture
