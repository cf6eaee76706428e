#include "libs/dsp/limiter.h"

namespace wilco::dsp {
namespace {

constexpr float kKneeDb = 6;
constexpr float kLimiterSlope = 1 - 1.0F / 12;
constexpr float kAttackRate = 1.0F / milliseconds(3);
constexpr float kReleaseRate = 1.0F / milliseconds(250);
// Longer than the gaps of a sound that repeats ten times a second, which would otherwise pump.
constexpr Samples kPeakHold = milliseconds(120);
constexpr float kCeilingStart = 0.85F;

float gain_at(float level) {
  const float over = 20 * std::log10(level / Limiter::kThreshold);
  const float reduction = over < kKneeDb ? over * over / (2 * kKneeDb) : over - kKneeDb / 2;
  return std::pow(10.0F, -kLimiterSlope * reduction / 20);
}

float under_ceiling(float sample) {
  constexpr float kRoom = Limiter::kCeiling - kCeilingStart;
  const float excess = std::abs(sample) - kCeilingStart;
  return excess <= 0 ? sample : std::copysign(kCeilingStart + kRoom * soft_clip(excess / kRoom), sample);
}

}  // namespace

void Limiter::follow(float peak) {
  if (peak > kThreshold && peak > level_ * 0.9F) hold_ = kPeakHold;
  if (hold_ > 0) {
    --hold_;
  } else {
    level_ -= level_ * kReleaseRate;
  }
  level_ = std::max(level_, peak);
  if (level_ > kThreshold) {
    gain_ += (gain_at(level_) - gain_) * kAttackRate;
  } else {
    gain_ = std::min(1.0F, gain_ + kReleaseRate);
  }
}

void Limiter::process(std::span<float> left, std::span<float> right) {
  for (std::size_t i = 0; i < left.size(); ++i) {
    const float peak = std::max(std::abs(left[i]), std::abs(right[i]));
    if (peak <= kThreshold && level_ <= kThreshold && gain_ == 1) continue;
    follow(peak);
    left[i] = under_ceiling(left[i] * gain_);
    right[i] = under_ceiling(right[i] * gain_);
  }
}

}  // namespace wilco::dsp
