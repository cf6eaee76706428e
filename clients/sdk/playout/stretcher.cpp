#include "clients/sdk/playout/stretcher.h"

namespace wilco::playout {
namespace {

// Audio is pulled in blocks, so an excess of up to one is as near as it gets.
constexpr dsp::Samples kTolerance = dsp::kBlock + dsp::milliseconds(3);
constexpr dsp::Samples kUrgentExcess = dsp::milliseconds(50);
constexpr dsp::Samples kUrgentShortfall = dsp::milliseconds(15);
constexpr int kPatienceFrames = 50;
constexpr float kPauseShare = 0.06F;  // Of the recent speech level.
constexpr float kSilentLevel = 0.0005F;
constexpr float kCleanLikeness = 0.85F;

}  // namespace

bool Stretcher::wants_more(dsp::Samples excess) const {
  return excess > kUrgentExcess || (excess > kTolerance && frames_late_ >= kPatienceFrames);
}

bool Stretcher::is_pause(std::span<const float> pcm) {
  const float level = dsp::rms(pcm);
  speech_level_ = std::max({level, speech_level_ * 0.995F, kSilentLevel});
  return level < std::max(kSilentLevel, speech_level_ * kPauseShare);
}

std::size_t Stretcher::adjust(std::span<float> buffer, std::size_t size, dsp::Samples excess) {
  const auto pcm = buffer.first(size);
  const bool pause = is_pause(pcm);
  const bool hurry = wants_more(excess);
  frames_late_ = excess > kTolerance ? frames_late_ + 1 : 0;
  if (size < dsp::kFrame) return size;

  if (pause && excess > kTolerance) {
    return dsp::remove_period(pcm, std::min<std::size_t>(size / 2, excess / dsp::kBlock * dsp::kBlock));
  }
  if (pause && excess < 0) return dsp::repeat_period(buffer, size, dsp::kBlock);
  if (hurry) {
    const dsp::Period period = dsp::find_period(pcm, excess);
    const bool worth_it =
        period.likeness > kCleanLikeness || excess > kUrgentExcess || frames_late_ > 2 * kPatienceFrames;
    if (worth_it) return dsp::remove_period(pcm, period.length);
  } else if (excess < -kUrgentShortfall) {
    const dsp::Period period = dsp::find_period(pcm, dsp::kMaxPeriod);
    if (period.likeness > kCleanLikeness) return dsp::repeat_period(buffer, size, period.length);
  }
  return size;
}

}  // namespace wilco::playout
