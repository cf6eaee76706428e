#include "clients/sdk/playout/delay_estimator.h"

namespace wilco::playout {
namespace {

constexpr std::size_t kFramesToLearn = 40;
constexpr std::size_t kFramesWithoutPause = 250;  // A first call that is shorter is not sped up.
constexpr std::size_t kLately = 100;
constexpr std::size_t kFramesBetweenEstimates = 8;
constexpr double kFloorShare = 0.1;
constexpr double kOnTimeShare = 0.975;
constexpr dsp::Samples kSafetyMargin = dsp::milliseconds(3);

constexpr dsp::Samples kClearlyWorse = dsp::milliseconds(20);
constexpr double kShareOfAnotherLink = 0.08;

constexpr dsp::Samples kSpike = dsp::milliseconds(60);
constexpr std::size_t kSpikesInAHabit = 4;
constexpr std::size_t kSpikesToKeepAHabit = 1;
constexpr double kSpikeShare = 0.75;
constexpr dsp::Samples kStall = dsp::milliseconds(260);
constexpr std::size_t kStallMemory = 3000;

constexpr std::size_t kReorderingsInAHabit = 4;
constexpr dsp::Samples kMaxReorderWait = dsp::milliseconds(40);

dsp::Samples quantile(std::span<dsp::Samples> values, double share) {
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, nth);
  return *nth;
}

// So many older frames were worse than any recent one that it cannot be luck. `delays` are newest first.
bool has_got_better(std::span<const dsp::Samples> delays) {
  if (delays.size() <= kLately) return false;
  const dsp::Samples bar = std::ranges::max(delays.first(kLately)) + kClearlyWorse;
  const auto worse = std::ranges::count_if(delays, [&](dsp::Samples delay) { return delay > bar; });
  return static_cast<double>(worse) > kShareOfAnotherLink * static_cast<double>(delays.size());
}

// Playout waits for a late frame, so those queued behind it cause no second gap; and no depth covers a long
// stall. Neither is a reason for more depth.
void discount_stalls(std::span<dsp::Samples> delays) {
  for (std::size_t age = 0; age < delays.size(); ++age) {
    const bool queued = age + 1 < delays.size() && delays[age] < delays[age + 1] - dsp::kFrame / 2;
    if (queued || delays[age] > DelayEstimator::kMaxDepth) delays[age] = 0;
  }
}

// The depth that covers most spikes, if they keep coming.
dsp::Samples depth_for_spikes(std::span<dsp::Samples> delays, std::size_t fewest) {
  const auto rest = std::ranges::partition(delays, [](dsp::Samples delay) { return delay > kSpike; });
  const auto spikes = delays.first(delays.size() - rest.size());
  return spikes.size() >= fewest ? quantile(spikes, kSpikeShare) : 0;
}

}  // namespace

void DelayEstimator::restart() {
  for (std::size_t age = 0; age < current_; ++age) recent(age) -= floor_;
  current_ = 0;
}

void DelayEstimator::on_pause() { known_ = known_ || count_ >= kFramesToLearn; }

void DelayEstimator::add(dsp::Samples transit) {
  history_[next_] = transit;
  next_ = (next_ + 1) % kWindow;
  count_ = std::min(count_ + 1, kWindow);
  current_ = std::min(current_ + 1, kWindow);
  if (reorder_memory_ > 0) --reorder_memory_;
  if (stall_memory_ > 0) --stall_memory_;
  known_ = known_ || count_ >= kFramesWithoutPause;

  find_floor();
  if (transit - floor_ > kStall) stall_memory_ = kStallMemory;
  if (count_ <= kFramesToLearn || next_ % kFramesBetweenEstimates == 0) find_depth();
}

void DelayEstimator::forget_last() {
  if (current_ == 0) return;
  next_ = (next_ + kWindow - 1) % kWindow;
  --count_;
  if (--current_ > 0) find_floor();
}

void DelayEstimator::add_reordering(dsp::Samples lateness) {
  reorder_wait_ = std::min(kMaxReorderWait, std::max(reorder_wait(), lateness + kSafetyMargin));
  reorderings_ = reorder_memory_ > 0 ? reorderings_ + 1 : 1;
  reorder_memory_ = kWindow;
}

// Not the very quickest: when the output stops for a moment, a few frames seem to come early.
void DelayEstimator::find_floor() {
  std::array<dsp::Samples, kLately> buffer;
  const auto transits = std::span(buffer).first(std::min(current_, kLately));
  for (std::size_t age = 0; age < transits.size(); ++age) transits[age] = recent(age);
  floor_ = quantile(transits, kFloorShare);
}

void DelayEstimator::find_depth() {
  std::array<dsp::Samples, kWindow> buffer;
  for (std::size_t age = 0; age < count_; ++age) buffer[age] = recent(age) - (age < current_ ? floor_ : 0);
  if (has_got_better(std::span(buffer).first(count_))) {
    count_ = kLately;
    current_ = std::min(current_, count_);
  }
  const auto delays = std::span(buffer).first(count_);
  discount_stalls(delays);
  dsp::Samples enough = quantile(delays, kOnTimeShare);
  // Depth makes a spiky link sound clean. One that also stalls will break up anyway, and is kept quick.
  const std::size_t fewest = spike_depth_ > 0 ? kSpikesToKeepAHabit : kSpikesInAHabit;
  spike_depth_ = stall_memory_ == 0 ? depth_for_spikes(delays, fewest) : 0;
  enough = std::max(enough, spike_depth_);
  const bool keeps_reordering = reorderings_ >= kReorderingsInAHabit && reorder_memory_ + kLately > kWindow;
  if (keeps_reordering) enough = std::max(enough, reorder_wait_ + dsp::kFrame);
  depth_ = std::clamp(enough + kSafetyMargin, kSafetyMargin, kMaxDepth);
}

dsp::Samples DelayEstimator::target(Depth depth) const {
  const dsp::Samples configured = depth.frames * dsp::kFrame;
  if (!depth.adaptive) return floor_ + configured;
  return floor_ + (known_ ? depth_ : std::max(configured, depth_));
}

}  // namespace wilco::playout
