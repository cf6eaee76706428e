#include "clients/sdk/capture/echo_finder.h"

#include <utility>

namespace wilco::capture {
namespace {

constexpr float kMatchMemory = 1 - 1.0F / 600;  // Three seconds of sound.
constexpr int kStepsToAgree = 20;
constexpr int kFewestSteps = 100;
constexpr int kMostSteps = 1200;
// Unrelated speech correlates by chance, the more so the less of it has been seen.
constexpr float kSureCorrelation = 0.35F;
constexpr float kChanceCorrelation = 7;  // Over the root of the number of steps.
constexpr dsp::Samples kAnchorSlack = dsp::milliseconds(100);
constexpr int kBlocksToReanchor = 30;

}  // namespace

float EchoFinder::Contour::step(std::span<const float> pcm) {
  float power = 0;
  for (const float sample : pcm) {
    const float edge = sample - 0.9F * std::exchange(last_sample, sample);  // Rumble says little.
    power += edge * edge;
  }
  // Over 15 ms, or the level would ripple with the pitch.
  const float now = std::log(1 + (power + earlier_powers[0] + earlier_powers[1]) * 3e4F);
  earlier_powers = {power, earlier_powers[0]};
  return std::clamp(now - std::exchange(level, now), -1.0F, 1.0F);
}

void EchoFinder::observe(const dsp::Block& block, dsp::Samples position, dsp::Samples end) {
  follow_tapes(position, end);
  for (dsp::Samples at = 0; at < dsp::kBlock; at += kStep) {
    push_played(position + at);
    const float change = captured_contour_.step(std::span(block).subspan(at, kStep));
    const float played_power = dsp::dot(played_changes_, played_changes_) / kLags;
    if (played_power < 1e-3F) continue;
    for (std::size_t lag = 0; lag < kLags; ++lag) {
      match_[lag] = match_[lag] * kMatchMemory + change * played_changes_[lag];
    }
    captured_power_ = captured_power_ * kMatchMemory + change * change;
    played_power_ = played_power_ * kMatchMemory + played_power;
    steps_ = std::min(steps_ + 1, kMostSteps);
    decide();
  }
}

// The two tapes advance together, but for drift and for the times when one of the devices stops.
void EchoFinder::follow_tapes(dsp::Samples position, dsp::Samples end) {
  const dsp::Samples anchor = played_.end() - end;
  blocks_adrift_ = anchor_ && std::abs(anchor - *anchor_) < kAnchorSlack ? 0 : blocks_adrift_ + 1;
  if (!anchor_ || blocks_adrift_ > kBlocksToReanchor) {
    anchor_ = anchor;
    offset_.reset();
    match_.fill(0);
    captured_power_ = played_power_ = 0;
    steps_ = blocks_adrift_ = 0;
    expected_position_ = -1;
  }
  if (position != expected_position_) {
    for (dsp::Samples back = kLags; back > 0; --back) push_played(position - back * kStep);
  }
  expected_position_ = position + dsp::kBlock;
}

void EchoFinder::push_played(dsp::Samples position) {
  std::array<float, kStep> pcm;
  played_.read(position + *anchor_, pcm);
  std::shift_right(played_changes_.begin(), played_changes_.end(), 1);
  played_changes_[0] = played_contour_.step(pcm);
}

void EchoFinder::decide() {
  const auto best = static_cast<std::size_t>(std::ranges::max_element(match_) - match_.begin());
  const float correlation = match_[best] / std::sqrt(captured_power_ * played_power_ + 1e-6F);
  const bool sure =
      steps_ >= kFewestSteps &&
      correlation > std::max(kSureCorrelation, kChanceCorrelation / std::sqrt(static_cast<float>(steps_)));
  const bool same = best + 1 >= candidate_ && best <= candidate_ + 1;
  candidate_steps_ = sure && same ? std::min(candidate_steps_ + 1, kStepsToAgree) : 0;
  candidate_ = best;
  offset_.reset();
  if (candidate_steps_ == kStepsToAgree) offset_ = *anchor_ - static_cast<dsp::Samples>(best) * kStep;
}

}  // namespace wilco::capture
