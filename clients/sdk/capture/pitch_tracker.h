#pragma once

#include "libs/dsp/biquad.h"

namespace wilco::capture {

struct Pitch {
  float hz = 0;
  float periodicity = 0;  // 1 for an exact repeat, about 0 for noise.
  // Other harmonics than the strongest stand out. A whine or a resonance has one alone.
  bool has_overtones = false;
  float level = 0;  // RMS of the block, in the band where a voice's pitch is heard.
};

// The pitch of the last 25 ms, from 60 to 1200 Hz, by YIN (de Cheveigné and Kawahara, 2002).
class PitchTracker {
 public:
  PitchTracker();

  Pitch track(dsp::Block block);

 private:
  static constexpr std::size_t kDecimation = 4;
  static constexpr std::size_t kWindow = 304;
  static constexpr std::size_t kShortestLag = 10;
  static constexpr std::size_t kLongestLag = 200;

  Pitch search() const;
  bool has_overtones(float hz) const;

  std::array<dsp::Biquad, 2> low_pass_;
  std::array<float, kWindow + kLongestLag + 1> history_{};  // Decimated, oldest first.
};

}  // namespace wilco::capture
