#pragma once

// The way from a loudspeaker to a microphone, simulated for tests and benchmarks. Nothing that ships uses it.

#include <vector>

#include "libs/dsp/audio.h"

namespace wilco::acoustics {

// The direct sound, then reflections at random times that die away exponentially.
struct AcousticRoom {
  double delay_ms = 150;    // Of the direct sound, with the devices' buffers.
  double ppm = 0;           // How fast the microphone's clock is.
  float reverb_ms = 250;    // For the reflections to fall by 60 dB.
  float direct = 0.6F;      // The first reflections have up to 0.12.
  double low_cut_hz = 150;  // The loudspeaker's.
  std::uint32_t seed = 0;
};

// What the microphone hears of `played`. It is as long.
std::vector<float> echo_in(const AcousticRoom& room, std::span<const float> played);

// `played` through a loudspeaker of tanh(drive x), at the same RMS. The drive is such that `distortion` is
// the RMS of what no gain explains, over the RMS of the rest.
std::vector<float> overdriven(std::span<const float> played, float distortion);

// That measure, of `out` against `in`.
float distortion_of(std::span<const float> out, std::span<const float> in);

}  // namespace wilco::acoustics
