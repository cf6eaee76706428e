#pragma once

// Changes how long speech lasts and not its pitch, by taking out or repeating whole pitch periods.

#include "libs/dsp/audio.h"

namespace wilco::dsp {

inline constexpr std::size_t kMinPeriod = 120;  // 400 Hz.
inline constexpr std::size_t kMaxPeriod = 720;  // 67 Hz.

struct Period {
  std::size_t length = 0;
  float likeness = 0;  // Correlation of the first `length` samples with the next. 1 is an exact repeat.
};

// The best period of at most `longest` that fits twice at the start of `pcm`. Length 0 if none fits.
Period find_period(std::span<const float> pcm, std::size_t longest);

// Blends the first two periods into one. Returns the new size.
std::size_t remove_period(std::span<float> pcm, std::size_t period);

// Puts a blend of the first two periods between them. `buffer` holds `size` samples, and has room for
// `period` more. Returns the new size.
std::size_t repeat_period(std::span<float> buffer, std::size_t size, std::size_t period);

}  // namespace wilco::dsp
