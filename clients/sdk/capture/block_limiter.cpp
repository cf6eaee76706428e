#include "clients/sdk/capture/block_limiter.h"

namespace wilco::capture {
namespace {

// Once it has to act it aims this far under the ceiling, so the next, higher peak finds room.
constexpr float kLimiterHeadroom = 0.9F;
constexpr int kLimiterHoldBlocks = 50;     // From one stressed syllable to the next.
constexpr float kLimiterRelease = 1.007F;  // A block: 6 dB a second.

}  // namespace

void BlockLimiter::process(dsp::Block& block) {
  float peak = 1e-9F;
  for (const float sample : block) peak = std::max(peak, std::abs(sample));
  if (gain_ == 1 && peak <= kCeiling) return;

  const float safe = kLimiterHeadroom * kCeiling / peak;
  hold_blocks_ = safe < gain_ * 1.1F ? kLimiterHoldBlocks : std::max(hold_blocks_ - 1, 0);
  const float target = std::min({hold_blocks_ > 0 ? gain_ : gain_ * kLimiterRelease, safe, 1.0F});
  // The gentlest straight line to the target that keeps every sample under the ceiling.
  float slope = (target - gain_) / dsp::kBlock;
  for (float count = 1; const float sample : block) {
    slope = std::min(slope, (kCeiling / (std::abs(sample) + 1e-9F) - gain_) / count++);
  }
  const float lowest = std::min(target, gain_);
  for (float count = 1; float& sample : block) sample *= std::max(gain_ + slope * count++, lowest);
  gain_ = target;
}

}  // namespace wilco::capture
