#pragma once

#include "libs/dsp/audio.h"

namespace wilco::dsp {

// A stereo peak limiter with no look-ahead, and so no delay. Below its threshold it changes nothing.
class Limiter {
 public:
  static constexpr float kThreshold = 0.6309573F;  // -4 dBFS.
  static constexpr float kCeiling = 0.98F;         // No sample comes out larger.

  void process(std::span<float> left, std::span<float> right);
  // Lets go, as it would in silence.
  void rest() { *this = {}; }
  // The gain it is applying: 1 when idle.
  float gain() const { return gain_; }

 private:
  void follow(float peak);

  float level_ = 0;
  Samples hold_ = 0;
  float gain_ = 1;
};

}  // namespace wilco::dsp
