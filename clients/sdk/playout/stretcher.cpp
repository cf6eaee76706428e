#include "clients/sdk/playout/stretcher.h"

namespace wilco::playout {
namespace {

// Audio is pulled in blocks, so an excess of up to one is as near as it gets.
constexpr dsp::Samples kTolerance = dsp::kBlock + dsp::milliseconds(1);
constexpr dsp::Samples kShortfall = dsp::milliseconds(1);
constexpr dsp::Samples kUrgentExcess = dsp::milliseconds(50);
constexpr dsp::Samples kUrgentShortfall = dsp::milliseconds(30);
constexpr dsp::Samples kFarBehind = dsp::milliseconds(100);
constexpr int kPercentCut = 20;
constexpr int kPercentCutFarBehind = 40;
constexpr int kPatienceFrames = 50;
constexpr int kShortestPause = 4;     // Shorter ones are stops within a word.
constexpr float kPauseShare = 0.05F;  // Of the recent speech level.
constexpr float kSilentLevel = 0.0005F;
constexpr float kCleanLikeness = 0.85F;

}  // namespace

bool Stretcher::is_hurrying(dsp::Samples excess) const {
  return excess > kUrgentExcess || (excess > kTolerance && frames_late_ >= kPatienceFrames);
}

bool Stretcher::is_pause(std::span<const float> pcm) {
  const float level = dsp::rms(pcm);
  speech_level_ = std::max({level, speech_level_ * 0.995F, kSilentLevel});
  const bool quiet = level < std::max(kSilentLevel, speech_level_ * kPauseShare);
  quiet_frames_ = quiet ? std::min(quiet_frames_ + 1, kShortestPause) : 0;
  return quiet_frames_ == kShortestPause;
}

std::size_t Stretcher::adjust(std::span<float> buffer, std::size_t size, dsp::Samples excess) {
  const auto pcm = buffer.first(size);
  const bool pause = is_pause(pcm);
  const bool hurrying = is_hurrying(excess);
  frames_late_ = excess > kTolerance ? std::min(frames_late_ + 1, 2 * kPatienceFrames) : 0;
  frames_early_ = excess < -kShortfall ? std::min(frames_early_ + 1, 4 * kPatienceFrames) : 0;

  if (pause && excess > kTolerance) {
    return dsp::remove_period(pcm, std::min<std::size_t>(size / 2, excess / dsp::kBlock * dsp::kBlock));
  }
  if (pause && excess < -kShortfall) return dsp::repeat_period(buffer, size, dsp::kBlock);
  if (hurrying) return speed_up(pcm, excess);
  if (excess < -kUrgentShortfall || frames_early_ == 4 * kPatienceFrames) {
    const dsp::Period period = dsp::find_period(pcm, dsp::kMaxPeriod);
    if (period.likeness > kCleanLikeness) return dsp::repeat_period(buffer, size, period.length);
  }
  return size;
}

std::size_t Stretcher::speed_up(std::span<float> pcm, dsp::Samples excess) {
  const int percent = excess > kFarBehind ? kPercentCutFarBehind : kPercentCut;
  allowance_ = std::min<dsp::Samples>(allowance_ + std::ssize(pcm) * percent / 100, dsp::kFrame);
  const bool at_any_cost = excess > kUrgentExcess || frames_late_ == 2 * kPatienceFrames;
  for (std::size_t done = 0; allowance_ > 0;) {
    const dsp::Period period = dsp::find_period(pcm.subspan(done), excess);
    if (period.length == 0 || (period.likeness < kCleanLikeness && !at_any_cost)) break;
    pcm = pcm.first(done + dsp::remove_period(pcm.subspan(done), period.length));
    done += period.length;
    excess -= static_cast<dsp::Samples>(period.length);
    allowance_ -= static_cast<dsp::Samples>(period.length);
  }
  return pcm.size();
}

}  // namespace wilco::playout
