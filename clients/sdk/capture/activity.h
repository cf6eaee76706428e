#pragma once

#include <cstdint>

namespace wilco::capture {

// Whether there is anything to send. It errs on the side of sending.
enum class Activity : std::uint8_t {
  kSilent,
  kFaint,  // Just above the background: the start of a word, if more follows.
  kActive,
};

// What the capture chain found in one block.
struct BlockAnalysis {
  Activity activity = Activity::kSilent;
  bool speech = false;  // A human voice. It errs on the side of false.
  float level = 0;      // RMS after the noise filter and the player's gain, before automatic gain.
};

}  // namespace wilco::capture
