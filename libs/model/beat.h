#pragma once

#include <algorithm>

#include "libs/model/basics.h"
#include "libs/model/limits.h"

namespace wilco::model {

// A talker's frames can end with either of the two capture blocks in a tick. Whether the one that ends at
// `time` is the nearer to a frame boundary of the room's other talkers.
inline bool is_on_the_beat(Time time, Time boundary) {
  const Duration apart = std::chrono::abs(boundary - time) % kTick;
  return std::min<Duration>(apart, kTick - apart) <= kTick / 4;
}

}  // namespace wilco::model
