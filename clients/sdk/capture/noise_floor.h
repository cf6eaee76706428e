#pragma once

#include "libs/dsp/audio.h"

namespace wilco::capture {

// The background's level, by minimum statistics: that of the quietest block in the last two seconds.
class NoiseFloor {
 public:
  static constexpr float kLowest = 1e-4F;

  // For the first half second it is as low as can be, in case the signal starts in mid-word.
  NoiseFloor() {
    levels_.fill(1);
    levels_[50] = kLowest;
  }

  void add(float level) {
    levels_[next_] = std::max(level, kLowest);
    next_ = (next_ + 1) % levels_.size();
  }
  float level() const { return std::ranges::min(levels_); }

 private:
  std::array<float, 200> levels_{};
  std::size_t next_ = 0;
};

}  // namespace wilco::capture
