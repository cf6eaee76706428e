#include "services/control/core/reachability.h"

#include <algorithm>
#include <utility>

namespace wilco::control {
namespace {

constexpr Duration kFirstTrialAfter = std::chrono::seconds(10);
constexpr int kMostTrialDoublings = 5;

}  // namespace

void Reachability::observe(const model::WorkerLoad& load, Time now) {
  const bool has_hellos = std::exchange(hellos_, load.hellos) < load.hellos;
  const bool has_uplinks =
      counts_arrivals_ ? std::exchange(uplinks_, load.uplinks) < load.uplinks : load.connections > 0;
  if (has_hellos) hello_at_ = now;
  if (has_uplinks) {
    uplink_at_ = now;
    needs_connection_ = on_trial_ = false;
    failures_ = 0;
  }
  if (!needs_connection_) {
    if (has_hellos || has_uplinks) state_ = State::kReached;
  } else if (now >= trial_at_ && (has_hellos || !counts_arrivals_)) {
    on_trial_ = true;
  }
}

void Reachability::note_failure(Time since, Time now) {
  if (has_had_uplinks_since(since) || !is_usable()) return;
  state_ = State::kUnreachable;
  on_trial_ = false;
  needs_connection_ = hello_at_ >= since || !counts_arrivals_;
  trial_at_ = now + kFirstTrialAfter * (1 << std::min(failures_++, kMostTrialDoublings));
}

void Reachability::note_probing(Duration spent, Duration patience) {
  probed_for_ += spent;
  if (state_ == State::kUntested && probed_for_ >= patience) state_ = State::kUnreachable;
}

}  // namespace wilco::control
