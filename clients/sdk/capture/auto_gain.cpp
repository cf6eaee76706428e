#include "clients/sdk/capture/auto_gain.h"

#include <numeric>
#include <utility>

namespace wilco::capture {
namespace {

constexpr float kMostGainDb = 30;
constexpr float kLeastGainDb = -24;
constexpr float kMostTargetBoost = 1.6F;  // Any louder, and speech would sit in the limiter.
constexpr float kDeadBandDb = 3;
constexpr float kRiseDbPerBlock = 0.2F;
constexpr float kFallDbPerBlock = 0.5F;
constexpr std::size_t kFewestSpeechBlocks = 12;
constexpr int kSyllableGapBlocks = 10;

constexpr float kExpanderThreshold = 0.07F;  // Of the speech's level: -23 dB.
constexpr int kExpanderHoldBlocks = 10;
constexpr float kExpanderRelease = 0.8F;  // A block.

}  // namespace

void AutoGain::process(dsp::Block& block, const BlockAnalysis& analysis, float manual_gain) {
  if (manual_gain < 1e-3F) return;
  const float level = analysis.level / manual_gain;
  blocks_since_speech_ = analysis.speech ? 0 : std::min(blocks_since_speech_ + 1, kSyllableGapBlocks);
  if (analysis.speech) {
    powers_[speech_blocks_++ % powers_.size()] = level * level;
    const auto count = static_cast<float>(std::min(speech_blocks_, powers_.size()));
    speech_level_ = std::sqrt(std::reduce(powers_.begin(), powers_.end()) / count);
  }
  if (speech_blocks_ >= kFewestSpeechBlocks && blocks_since_speech_ < kSyllableGapBlocks) adapt(manual_gain);

  const bool sound = analysis.activity == Activity::kActive && level > kExpanderThreshold * speech_level_;
  hold_blocks_ = sound || analysis.speech ? kExpanderHoldBlocks : std::max(hold_blocks_ - 1, 0);
  const float full = std::pow(10.0F, gain_db_ / 20);
  const float gain = hold_blocks_ > 0 ? full : std::min(full, std::max(1.0F, applied_ * kExpanderRelease));
  dsp::ramp(block, std::exchange(applied_, gain), gain);
}

void AutoGain::adapt(float manual_gain) {
  const float target = kTarget * std::min(manual_gain, kMostTargetBoost);
  const float wanted_db = 20 * std::log10(target / (speech_level_ * manual_gain + 1e-9F));
  const float error_db = std::clamp(wanted_db, kLeastGainDb, kMostGainDb) - gain_db_;
  moving_ = std::abs(error_db) > (moving_ ? kRiseDbPerBlock : kDeadBandDb);
  if (moving_) gain_db_ += std::clamp(error_db, -kFallDbPerBlock, kRiseDbPerBlock);
}

}  // namespace wilco::capture
