#include "clients/sdk/capture/echo_path.h"

namespace wilco::capture {
namespace {

constexpr int kDelayBlocks = EchoDelayEstimator::kLongestDelay / dsp::kBlock;
constexpr dsp::Samples kAnchorSlack = dsp::milliseconds(100);
constexpr int kBlocksToReanchor = 30;
// A jump of the estimate is a new delay. A slow slide is drift, which the filter may have absorbed.
constexpr dsp::Samples kSmallestJump = 24;
constexpr dsp::Samples kMostMisalignment = dsp::milliseconds(3);
constexpr int kRecentSuccessBlocks = 8;
constexpr int kBlocksTrustingAMatch = 2;  // To save time.
constexpr int kMostFutileBlocks = 1000;

constexpr float kLoudReference = 0.03F;
constexpr float kLoudestCoupling = 4;  // The echo's amplitude over the reference's.
constexpr int kMostSuspectBlocks = 8;
constexpr int kNearTalkBlocks = 100;  // After a sound that no echo could explain, nothing is suspect.

}  // namespace

void EchoPath::observe(const Captured& captured) {
  moved_ = suspect_ = false;
  if (model_ && (model_->has_vanished() || is_futile())) start_over();
  follow_tapes(captured);
  dsp::Block newest;
  reference_.read(captured.position + *anchor_, newest);
  const float level = dsp::rms(newest);
  silent_blocks_ = level > 1e-5F ? 0 : count_up(silent_blocks_);
  sounding_blocks_ = silent_blocks_ == 0 ? count_up(sounding_blocks_) : 0;
  if (!decided_) judge_undecided(captured, level);
  if (silent_blocks_ > kDelayBlocks) return;

  if (!estimator_) estimator_.emplace(reference_, *anchor_);
  const dsp::Samples frame_end = captured.position + dsp::kBlock;
  blocks_unmatched_ = count_up(blocks_unmatched_);
  // After a silence may come another talker, with another delay.
  if (model_ && sounding_blocks_ > 2 * kDelayBlocks && blocks_unmatched_ <= kBlocksTrustingAMatch) {
    estimator_->skip(frame_end);
  } else if (const auto found = estimator_->observe(Phases::of(captured.frame), frame_end)) {
    blocks_unmatched_ = 0;
    align(*found);
  }
}

bool EchoPath::is_futile() const {
  return std::min(blocks_unmatched_, model_->blocks_since_success()) > kMostFutileBlocks;
}

// Headphones have been plugged in, the volume is far down, or the match was chance.
void EchoPath::start_over() {
  model_.reset();
  estimator_.reset();
}

// The two tapes advance together, but for drift and for the times when one of the devices stops.
void EchoPath::follow_tapes(const Captured& captured) {
  const dsp::Samples reference_end = reference_.end();
  const bool advances = std::exchange(reference_end_, reference_end) != reference_end;
  const dsp::Samples anchor = reference_end - captured.end;
  const bool rested = std::exchange(next_position_, captured.position + dsp::kBlock) != captured.position;
  if (rested && estimator_) silent_blocks_ = 0;  // What played meanwhile is not known.
  blocks_adrift_ = anchor_ && std::abs(anchor - *anchor_) < kAnchorSlack ? 0 : count_up(blocks_adrift_);
  const bool in_use = estimator_ && !rested && silent_blocks_ <= kDelayBlocks;
  if (anchor_ && !advances) return;  // Or its last sound would be read again and again.
  if (blocks_adrift_ <= (in_use ? kBlocksToReanchor : 0)) return;
  anchor_ = anchor;
  blocks_adrift_ = 0;
  estimator_.reset();
  if (!model_) return;
  undecided_ = {};
  decided_ = false;
}

void EchoPath::align(dsp::Samples found) {
  const dsp::Samples jump = found - std::exchange(last_found_, found).value_or(found);
  decided_ = true;
  suspect_ = false;
  if (model_) {
    // A filter that works knows the alignment better than the estimator.
    if (model_->blocks_since_success() < kRecentSuccessBlocks) return;
    const dsp::Samples tolerance = std::abs(jump) > kSmallestJump ? kSmallestJump : kMostMisalignment;
    if (std::abs(found - model_->offset()) < tolerance) return;
  } else {
    model_ = std::make_unique<EchoModel>(reference_);
  }
  model_->align(found, *anchor_ - found);
  moved_ = true;
}

void EchoPath::judge_undecided(const Captured& captured, float reference_level) {
  Undecided& state = undecided_;
  state.loudest_reference = std::max(reference_level, state.loudest_reference);
  if (state.loudest_reference > kLoudReference) ++state.blocks_waited;
  const bool too_loud =
      captured.above_background && captured.level > kLoudestCoupling * state.loudest_reference;
  state.near_talk_blocks = too_loud ? kNearTalkBlocks : std::max(state.near_talk_blocks - 1, 0);
  suspect_ = captured.above_background && state.near_talk_blocks == 0 && state.blocks_waited > 0;
  if (suspect_) ++state.suspect_blocks;
  decided_ = state.suspect_blocks >= kMostSuspectBlocks || state.blocks_waited > kDelayBlocks;
}

}  // namespace wilco::capture
