#include "clients/sdk/capture/pitch_tracker.h"

namespace wilco::capture {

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

}  // namespace wilco::capture
