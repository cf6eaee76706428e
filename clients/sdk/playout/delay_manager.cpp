#include "clients/sdk/playout/delay_manager.h"

#include <utility>

namespace wilco::playout {
namespace {

constexpr int kIntervalFrames = 25;
constexpr std::size_t kFramesToLearn = 40;
constexpr std::size_t kFramesWithoutPause = 250;  // A first call that is shorter is not sped up.
constexpr dsp::Samples kMinDepth = dsp::milliseconds(3);
constexpr dsp::Samples kFecDepth = dsp::kFrame + kMinDepth;  // A frame's FEC comes with the next.

// The cost of a call, in delay. An underrun costs half of kUnderrunCost when it lasts kHalfDamage, and never
// more than all of it: a call with one long gap in it is hardly worse with a longer one.
constexpr std::size_t kIntervalsPerCall = 5;
constexpr float kUnderrunCost = dsp::milliseconds(330);
constexpr float kHalfDamage = dsp::milliseconds(120);
// Of each lost frame in an interval whose FEC would have come too late.
constexpr float kMissedFecCost = dsp::milliseconds(20);
constexpr float kForgetFactor = 0.97F;

constexpr std::size_t kRecentIntervals = 4;
constexpr dsp::Samples kClearlyWorse = dsp::milliseconds(20);

constexpr std::size_t kReorderMemory = 1000;
constexpr dsp::Samples kMaxReorderWait = dsp::milliseconds(40);

// A frame this much quicker than all before it is a jump in the sequence, not a link getting better.
constexpr dsp::Samples kSequenceJump = PacketBuffer::kTicks * dsp::kFrame;

}  // namespace

void DelayManager::restart() {
  // A released key sends its last frames early, and among only a few they would set the base.
  if (frames_ >= kIntervalFrames && interval_frames_ >= kIntervalFrames / 2) close_interval();
  peak_transit_.reset();
  recoverable_ = interval_frames_ = 0;
  frames_ = 0;
  newest_ = -1;
}

void DelayManager::on_pause() { known_ = known_ || frames_ever_ >= kFramesToLearn; }

bool DelayManager::on_frame(Tick tick, dsp::Samples arrival, bool resumes, bool has_fec) {
  const dsp::Samples transit = arrival - tick * dsp::kFrame;
  if (newest_ >= 0 && transit < base_ - kSequenceJump) restart();
  const bool queued = newest_ >= 0 && tick > newest_ && transit < newest_transit_ - dsp::kBlock;
  // The burst after a long stall would otherwise fill the window, and pass for the link's usual delay.
  if (!queued || transit < base_ + dsp::kFrame) update_base(transit);
  const bool learned = !known_ && ++frames_ever_ == kFramesWithoutPause;
  known_ = known_ || learned;
  if (reorder_memory_ > 0) --reorder_memory_;

  // Playout waits for a late frame, so those queued behind it cause no second underrun. Nor does the start of
  // a talkspurt, which the sender may have held back.
  const bool harmless = queued || (tick > newest_ && (newest_ < 0 || resumes));
  // An overtaken frame that misses its turn is lost outright, so it is given a margin.
  const dsp::Samples needed = tick < newest_ ? transit + dsp::kBlock / 2 : transit;
  if (!harmless) peak_transit_ = std::max(peak_transit_.value_or(needed), needed);
  if (tick < newest_) {
    note_reordering(transit - base_ - dsp::kFrame);
  } else {
    if (has_fec && !resumes && newest_ >= 0 && tick > newest_ + 1) ++recoverable_;
    newest_ = tick;
    newest_transit_ = transit;
  }
  const bool improved = ++interval_frames_ == kIntervalFrames && close_interval();
  return improved || learned;
}

dsp::Samples DelayManager::depth(Depth setting) const {
  const dsp::Samples configured = setting.frames * dsp::kFrame;
  if (!setting.adaptive) return configured;
  return known_ ? depth_ : std::max(configured, depth_);
}

void DelayManager::note_reordering(dsp::Samples lateness) {
  reorder_wait_ = std::min(kMaxReorderWait, std::max(reorder_wait(), lateness + kMinDepth));
  reorder_memory_ = kReorderMemory;
}

// The tenth percentile, not the very quickest: when the output stops for a moment, a few frames seem to come
// early.
void DelayManager::update_base(dsp::Samples transit) {
  transits_[frames_++ % kBaseFrames] = transit;
  auto copy = transits_;
  const auto recent = std::span(copy).first(std::min(frames_, kBaseFrames));
  const auto tenth = recent.begin() + std::ssize(recent) / 10;
  std::ranges::nth_element(recent, tenth);
  base_ = *tenth;
}

bool DelayManager::close_interval() {
  const auto peak_transit = std::exchange(peak_transit_, std::nullopt);
  const int recoverable = std::exchange(recoverable_, 0);
  interval_frames_ = 0;
  // One that lay wholly inside the burst after a stall says nothing of the link.
  if (!peak_transit) return false;
  std::shift_right(history_.begin(), history_.end(), 1);
  history_[0] = {std::max<dsp::Samples>(0, *peak_transit - base_), recoverable};
  const bool improved = has_improved();
  intervals_ = improved ? kRecentIntervals : std::min(intervals_ + 1, kIntervals);
  depth_ = cheapest_depth();
  return improved;
}

// So many older intervals were worse than any recent one that it cannot be luck.
bool DelayManager::has_improved() const {
  if (intervals_ <= kRecentIntervals) return false;
  const auto all = std::span(history_).first(intervals_);
  const dsp::Samples bar =
      std::ranges::max(all.first(kRecentIntervals), {}, &Interval::peak).peak + kClearlyWorse;
  const auto worse =
      std::ranges::count_if(all, [&](const Interval& interval) { return interval.peak > bar; });
  return 4 * worse > 3 * std::ssize(all);
}

dsp::Samples DelayManager::cheapest_depth() const {
  // A call that ended with each interval, as its worst lateness and its weight. Neighbours often share their
  // worst.
  struct Call {
    dsp::Samples peak = 0;
    float weight = 0;
  };
  std::array<Call, kIntervals> storage;
  std::size_t count = 0;
  float recoverable = 0;
  float weight = 1;
  for (std::size_t age = 0; age < intervals_; ++age, weight *= kForgetFactor) {
    const auto call = std::span(history_).subspan(age, std::min(kIntervalsPerCall, intervals_ - age));
    const dsp::Samples peak = std::ranges::max(call, {}, &Interval::peak).peak;
    if (count == 0 || storage[count - 1].peak != peak) storage[count++].peak = peak;
    storage[count - 1].weight += weight;
    recoverable += weight * static_cast<float>(history_[age].recoverable);
  }
  const auto calls = std::span(storage).first(count);

  const auto cost = [&](dsp::Samples depth) {
    const float missed =
        static_cast<float>(std::clamp<dsp::Samples>(kFecDepth - depth, 0, dsp::kFrame)) / dsp::kFrame;
    float total = kMissedFecCost * recoverable * missed;
    for (const Call& call : calls) {
      const auto gap = static_cast<float>(std::max<dsp::Samples>(0, call.peak - depth));
      total += call.weight * (static_cast<float>(depth) + gap + kUnderrunCost * gap / (gap + kHalfDamage));
    }
    return std::pair(total, depth);
  };
  // The cost is concave between these depths, so it is least at one of them.
  auto best = std::min(cost(kMinDepth), cost(kFecDepth));
  for (const Call& call : calls) best = std::min(best, cost(std::clamp(call.peak, kMinDepth, kMaxDepth)));
  return best.second;
}

}  // namespace wilco::playout
