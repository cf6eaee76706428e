#pragma once

#include <algorithm>

#include "libs/model/basics.h"

namespace wilco::relay {

struct Rate {
  Duration interval;
  int burst;

  static constexpr Rate per_second(int count, int burst) {
    return {Duration(std::chrono::seconds(1)) / count, burst};
  }
};

// Kept as the time at which the bucket will be full again.
class TokenBucket {
 public:
  bool take(const Rate& rate, Time now) {
    if (now < available_at(rate)) return false;
    full_at_ = std::max(full_at_, now) + rate.interval;
    return true;
  }
  Time available_at(const Rate& rate) const { return full_at_ - rate.interval * (rate.burst - 1); }

 private:
  Time full_at_{};
};

}  // namespace wilco::relay
