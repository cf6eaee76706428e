#include "clients/sdk/playout/delay_estimator.h"

namespace wilco::playout {
namespace {

constexpr std::size_t kFramesToLearn = 40;
constexpr std::size_t kCalmFrames = 125;
constexpr double kFloorShare = 0.1;
constexpr double kOnTimeShare = 0.97;
constexpr dsp::Samples kSafetyMargin = dsp::milliseconds(3);
// A link that has been calm for a while keeps no more than this in memory of worse times.
constexpr dsp::Samples kCalmReserve = dsp::milliseconds(20);
constexpr dsp::Samples kMaxReorderWait = dsp::milliseconds(40);

dsp::Samples quantile(std::span<dsp::Samples> values, double share) {
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, nth);
  return *nth;
}

}  // namespace

void DelayEstimator::restart() {
  for (std::size_t age = 0; age < current_; ++age) recent(age) -= floor_;
  current_ = 0;
}

void DelayEstimator::add(dsp::Samples transit) {
  history_[next_] = transit;
  next_ = (next_ + 1) % kWindow;
  count_ = std::min(count_ + 1, kWindow);
  current_ = std::min(current_ + 1, kWindow);
  if (reorder_memory_ > 0) --reorder_memory_;
  estimate();
}

void DelayEstimator::forget_last() {
  if (current_ == 0) return;
  next_ = (next_ + kWindow - 1) % kWindow;
  --count_;
  if (--current_ > 0) estimate();
}

void DelayEstimator::add_reordering(dsp::Samples lateness) {
  reorder_wait_ = std::min(kMaxReorderWait, std::max(reorder_wait(), lateness + kSafetyMargin));
  reorder_memory_ = kWindow;
}

void DelayEstimator::estimate() {
  // Not the very quickest: when the output stops for a moment, a few frames seem to come early.
  std::array<dsp::Samples, kWindow> delays;
  const auto transits = std::span(delays).first(std::min(current_, kCalmFrames));
  for (std::size_t age = 0; age < transits.size(); ++age) transits[age] = recent(age);
  floor_ = quantile(transits, kFloorShare);

  for (std::size_t age = 0; age < count_; ++age) delays[age] = recent(age) - (age < current_ ? floor_ : 0);
  const auto all = std::span(delays).first(count_);
  const dsp::Samples worst_lately = std::ranges::max(all.first(std::min(count_, kCalmFrames)));
  const dsp::Samples enough = std::min(quantile(all, kOnTimeShare), worst_lately + kCalmReserve);
  depth_ = std::clamp(enough + kSafetyMargin, kSafetyMargin, kMaxDepth);
}

dsp::Samples DelayEstimator::target(Depth depth) const {
  const dsp::Samples configured = depth.frames * dsp::kFrame;
  if (!depth.adaptive) return floor_ + configured;
  return floor_ + (count_ < kFramesToLearn ? std::max(configured, depth_) : depth_);
}

}  // namespace wilco::playout
