#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

#include "libs/model/basics.h"

namespace wilco::dsp {

// Everything between push and pull runs at this rate, in floats with full scale at 1.
inline constexpr int kRate = 48'000;
inline constexpr int kBlock = 480;  // 10 ms: the step of the capture chain, and the most mixed at once.
inline constexpr int kFrame = 960;  // 20 ms: one tick on the wire.

// A count of samples, or a position on a clock that counts them.
using Samples = std::int64_t;
using Block = std::array<float, kBlock>;
using FramePcm = std::array<float, kFrame>;

constexpr Samples milliseconds(std::int64_t count) { return count * (kRate / 1000); }
constexpr Duration to_duration(Samples count) { return Duration{count * 62'500 / 3}; }
constexpr Samples to_samples(Duration time) { return time.count() * 3 / 62'500; }

inline float dot(std::span<const float> a, std::span<const float> b) {
  // Separate sums, so that the compiler may use vectors without reordering any addition.
  std::array<float, 8> sums{};
  const std::size_t whole = a.size() - a.size() % sums.size();
  for (std::size_t i = 0; i < whole; i += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += a[i + lane] * b[i + lane];
  }
  float total = 0;
  for (std::size_t i = whole; i < a.size(); ++i) total += a[i] * b[i];
  for (const float sum : sums) total += sum;
  return total;
}

inline float rms(std::span<const float> pcm) {
  return pcm.empty() ? 0 : std::sqrt(dot(pcm, pcm) / static_cast<float>(pcm.size()));
}

// One NaN would stay in a filter for good, so samples from outside come through here.
inline float to_unit(float sample) { return std::isnan(sample) ? 0 : std::clamp(sample, -1.0F, 1.0F); }
inline float to_unit(std::int16_t sample) { return static_cast<float>(sample) / 32768; }

inline std::int16_t to_int16(float sample) {
  const float scaled = std::clamp(sample * 32768, -32768.0F, 32767.0F);
  return static_cast<std::int16_t>(scaled + std::copysign(0.5F, scaled));
}

// The share of the way to its target that an exponential glide covers in `count` samples.
inline float glide(std::size_t count, Samples time_constant) {
  return 1 - std::exp(-static_cast<float>(count) / static_cast<float>(time_constant));
}

// Turns `to` into a fade from `from` to itself.
inline void crossfade(std::span<const float> from, std::span<float> to) {
  const float step = 1.0F / static_cast<float>(to.size() + 1);
  for (std::size_t i = 0; i < to.size(); ++i) {
    to[i] = from[i] + (to[i] - from[i]) * step * static_cast<float>(i + 1);
  }
}

// Multiplies by a gain that moves in a straight line.
inline void ramp(std::span<float> pcm, float from, float to) {
  const float step = (to - from) / static_cast<float>(pcm.size());
  for (std::size_t i = 0; i < pcm.size(); ++i) pcm[i] *= from + step * static_cast<float>(i + 1);
}

// tanh to within 0.0001, at a fifth of the cost.
inline float soft_clip(float x) {
  x = std::clamp(x, -4.9F, 4.9F);
  const float square = x * x;
  return x * (135135 + square * (17325 + square * (378 + square))) /
         (135135 + square * (62370 + square * (3150 + square * 28)));
}

// White noise as a function of its index, in integers, so that it is the same everywhere.
constexpr std::int32_t noise16(std::uint32_t index) {
  index = (index + 1) * 0x9E3779B1U;
  index = (index ^ index >> 15) * 0x85EBCA77U;
  index = (index ^ index >> 13) * 0xC2B2AE3DU;
  return static_cast<std::int32_t>(index >> 16) - 32768;
}
constexpr float noise(std::uint32_t index) { return static_cast<float>(noise16(index)) / 32768; }

}  // namespace wilco::dsp
