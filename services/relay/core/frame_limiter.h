#pragma once

#include <utility>

#include "libs/model/limits.h"
#include "libs/wire/records.h"
#include "services/relay/core/token_bucket.h"

namespace wilco::relay {

// Limits how fast a session may send frames and marks of silence. Each is charged at the time that its
// sequence number says it was due, if that is earlier than now. So a talker whose uplink stalls and then
// delivers loses nothing, and one who is really too fast gains nothing.
class FrameLimiter {
 public:
  bool admit(const wire::Talk& talk, int frames_a_second, Time now) {
    const Rate rate = Rate::per_second(frames_a_second, kBurst);
    const bool is_first = std::exchange(transmission_, talk.transmission) != talk.transmission;
    const int ticks = static_cast<std::int16_t>(talk.sequence - sequence_);
    if (is_first || ticks > 0) sequence_ = talk.sequence;
    due_at_ = is_first ? now : due_at_ + std::max<Duration>(ticks * model::kTick, rate.interval);
    due_at_ = std::clamp(due_at_, now - kLongestStall, now);
    return bucket_.take(rate, due_at_);
  }

 private:
  static constexpr int kBurst = 25;
  // A client gives its relay up for lost after this long.
  static constexpr Duration kLongestStall = std::chrono::seconds(4);

  TokenBucket bucket_;
  std::optional<model::TransmissionId> transmission_;
  std::uint16_t sequence_ = 0;  // The highest of that transmission,
  Time due_at_{};               // and when it was due.
};

}  // namespace wilco::relay
