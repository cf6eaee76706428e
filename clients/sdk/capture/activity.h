#pragma once

#include "libs/dsp/audio.h"

namespace wilco::capture {

enum class Activity : std::uint8_t {
  kSilent,
  kFaint,  // Above the background: the start of a word, if speech follows.
  kSpeech,
};

// Tells speech from the background by level, 10 ms at a time. The background is the quietest recent block.
class ActivityDetector {
 public:
  ActivityDetector() { recent_.fill(kLoudestBackground); }

  Activity classify(float level) {
    if (level > 0) {  // Digital silence says nothing about the room.
      recent_[next_] = level;
      next_ = (next_ + 1) % recent_.size();
    }
    const float background = std::clamp(std::ranges::min(recent_), kQuietestBackground, kLoudestBackground);
    if (level > background * 3) return Activity::kSpeech;
    return level > background * 1.5F ? Activity::kFaint : Activity::kSilent;
  }

 private:
  static constexpr float kQuietestBackground = 0.0007F;
  // So that music, or a held note, never counts as background.
  static constexpr float kLoudestBackground = 0.008F;

  std::array<float, 200> recent_{};
  std::size_t next_ = 0;
};

}  // namespace wilco::capture
