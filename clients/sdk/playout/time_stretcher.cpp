#include "clients/sdk/playout/time_stretcher.h"

namespace wilco::playout {
namespace {

constexpr dsp::Samples kLongTalkspurt = dsp::milliseconds(4000);

// Audio is pulled in blocks, so an excess of up to one is as near as it gets.
constexpr dsp::Samples kTolerance = dsp::kBlock + dsp::milliseconds(1);
constexpr dsp::Samples kShortfall = dsp::milliseconds(1);
// Stalls come in runs, and the delay that one leaves hides the next. So speech is sped up only after a large
// excess has lasted for 4 s, or half as much for twice as long, and so on.
constexpr dsp::Samples kLargeExcess = dsp::milliseconds(200);
constexpr dsp::Samples kExcessPatience = kLargeExcess * dsp::milliseconds(4000);
constexpr dsp::Samples kShortfallPatience = dsp::milliseconds(4000);
constexpr int kMostPercentCut = 25;

constexpr dsp::Samples kShortestPause = dsp::milliseconds(160);  // Shorter ones are stops within a word.
constexpr float kPauseShare = 0.05F;                             // Of the recent speech level.
constexpr float kLevelDecay = 0.995F;
constexpr float kSilentLevel = 0.0005F;
constexpr float kCleanLikeness = 0.85F;

}  // namespace

void TimeStretcher::on_link_improved() { excess_sum_ = std::max(excess_sum_, 2 * kExcessPatience); }

bool TimeStretcher::wants_two_frames(dsp::Samples excess) const {
  return shortens_pause(excess) || accelerates(excess);
}

bool TimeStretcher::shortens_pause(dsp::Samples excess) const {
  return age_ > kLongTalkspurt && excess > kTolerance && quiet_for_ >= kShortestPause;
}

bool TimeStretcher::accelerates(dsp::Samples excess) const {
  return age_ > kLongTalkspurt && excess > kTolerance && excess_sum_ > kExcessPatience;
}

void TimeStretcher::follow(std::span<const float> pcm, dsp::Samples excess) {
  const float level = std::max(dsp::rms(pcm.first(dsp::kFrame)), dsp::rms(pcm.last(dsp::kFrame)));
  speech_level_ = std::max({level, speech_level_ * kLevelDecay, kSilentLevel});
  const bool quiet = level < std::max(kSilentLevel, speech_level_ * kPauseShare);
  const dsp::Samples length = std::ssize(pcm);
  age_ += length;
  quiet_for_ = quiet ? quiet_for_ + length : 0;
  early_for_ = excess < -kShortfall ? early_for_ + length : 0;
  excess_sum_ = excess > kTolerance ? excess_sum_ + std::min(excess, kLargeExcess) * length : 0;
}

std::size_t TimeStretcher::adjust(std::span<float> buffer, std::size_t size, dsp::Samples excess) {
  const auto pcm = buffer.first(size);
  follow(pcm, excess);
  if (shortens_pause(excess)) {
    return dsp::remove_period(pcm, std::min<std::size_t>(size / 2, excess / dsp::kBlock * dsp::kBlock));
  }
  if (accelerates(excess)) return accelerate(pcm, excess);
  if (age_ <= kLongTalkspurt || early_for_ == 0) return size;
  if (quiet_for_ >= kShortestPause) return dsp::repeat_period(buffer, size, dsp::kBlock);
  if (early_for_ < kShortfallPatience) return size;
  const dsp::Period period = dsp::find_period(pcm, dsp::kMaxPeriod);
  return period.likeness > kCleanLikeness ? dsp::repeat_period(buffer, size, period.length) : size;
}

std::size_t TimeStretcher::accelerate(std::span<float> pcm, dsp::Samples excess) {
  allowance_ = std::min<dsp::Samples>(allowance_ + std::ssize(pcm) * kMostPercentCut / 100, dsp::kFrame);
  // Noise never repeats cleanly, and must not keep its delay for good.
  const bool at_any_cost = excess_sum_ > kExcessPatience * 5 / 4;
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
