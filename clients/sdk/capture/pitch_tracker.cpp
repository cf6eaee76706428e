#include "clients/sdk/capture/pitch_tracker.h"

#include "libs/dsp/fft.h"

namespace wilco::capture {
namespace {

constexpr float kHighestOvertoneHz = 2800;
constexpr float kOvertoneContrast = 4;        // Their power, over that halfway between them.
constexpr float kFaintestOvertones = 0.003F;  // Of the strongest harmonic's power.

}  // namespace

PitchTracker::PitchTracker() {
  for (dsp::Biquad& filter : low_pass_) filter.tune(dsp::Biquad::low_pass(1800));
}

Pitch PitchTracker::track(dsp::Block block) {
  for (dsp::Biquad& filter : low_pass_) filter.process(block);
  const auto fresh = std::span(history_).last(block.size() / kDecimation);
  std::shift_left(history_.begin(), history_.end(), std::ssize(fresh));
  for (std::size_t i = 0; i < fresh.size(); ++i) fresh[i] = block[i * kDecimation];
  const float level = dsp::rms(fresh);
  Pitch pitch = level > 1e-6F ? search() : Pitch{};
  pitch.level = level;
  pitch.has_overtones = pitch.hz > 0 && has_overtones(pitch.hz);
  return pitch;
}

Pitch PitchTracker::search() const {
  const auto window = std::span(history_).last(kWindow);
  const float power = dsp::dot(window, window);
  // The difference from the signal `lag` earlier, over its mean for all shorter lags.
  std::array<float, kLongestLag + 2> difference{1};
  float earlier_power = power;
  float total = 0;
  for (std::size_t lag = 1; lag < difference.size(); ++lag) {
    const auto earlier = std::span(history_).subspan(history_.size() - kWindow - lag, kWindow + 1);
    earlier_power += earlier.front() * earlier.front() - earlier.back() * earlier.back();
    const float here = std::max(power + earlier_power - 2 * dsp::dot(window, earlier), 0.0F);
    total += here;
    difference[lag] = here * static_cast<float>(lag) / (total + 1e-20F);
  }
  // Multiples of the period fit about as well as it does, so take the first good dip.
  const float good = *std::min_element(&difference[kShortestLag], &difference[kLongestLag + 1]) + 0.12F;
  for (std::size_t lag = kShortestLag; lag <= kLongestLag; ++lag) {
    const float before = difference[lag - 1];
    const float here = difference[lag];
    const float after = difference[lag + 1];
    if (here > good || here >= before || here > after) continue;
    const float shift = (before - after) / (2 * (before + after - 2 * here));  // To the parabola's vertex.
    return {.hz = float{dsp::kRate} / kDecimation / (static_cast<float>(lag) + shift),
            .periodicity = std::clamp(1 - here + (before - after) * shift / 4, 0.0F, 1.0F)};
  }
  return {};
}

bool PitchTracker::has_overtones(float hz) const {
  dsp::FftFrame frame{};
  for (std::size_t i = 0; i < history_.size(); ++i) {
    const float x = (static_cast<float>(i) + 0.5F) / static_cast<float>(history_.size());
    frame[i] = history_[i] * x * (1 - x) * x * (1 - x);  // Close to a Hann window.
  }
  const dsp::Spectrum spectrum = dsp::fft(frame);
  const auto power_at = [&](float harmonic) {
    return spectrum.power(
        static_cast<std::size_t>(std::lround(harmonic * hz * kDecimation * dsp::kFftSize / dsp::kRate)));
  };
  float peaks = 0;
  float valleys = 0;
  float strongest = 0;
  float beside_strongest = 0;
  for (int count = 1; static_cast<float>(count) * hz < kHighestOvertoneHz; ++count) {
    const auto harmonic = static_cast<float>(count);
    const float peak = power_at(harmonic);
    const float valley = (power_at(harmonic - 0.5F) + power_at(harmonic + 0.5F)) / 2;
    peaks += peak;
    valleys += valley;
    if (peak > strongest) {
      strongest = peak;
      beside_strongest = valley;
    }
  }
  return peaks - strongest >
         std::max(kOvertoneContrast * (valleys - beside_strongest), kFaintestOvertones * strongest);
}

}  // namespace wilco::capture
