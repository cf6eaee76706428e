#include "libs/dsp/cues.h"

#include "libs/dsp/audio.h"

namespace wilco::dsp {
namespace {

// Noise in roughly the band of a radio, under an envelope that rises for `attack` samples and then falls.
template <std::size_t Length>
constexpr std::array<std::int16_t, Length> noise_burst(std::uint32_t seed, std::int64_t attack,
                                                       std::int64_t percent, bool sharp) {
  constexpr auto kEnd = static_cast<std::int64_t>(Length);
  std::array<std::int16_t, Length> pcm{};
  std::int64_t first = 0;
  std::int64_t second = 0;
  std::int64_t rumble = 0;
  for (std::int64_t i = 0; i < kEnd; ++i) {
    first += (noise16(seed + static_cast<std::uint32_t>(i)) - first) * 2 / 5;
    second += (first - second) * 2 / 5;
    rumble += (second - rumble) / 16;
    const std::int64_t gone = i * 1024 / kEnd;
    const std::int64_t fall = sharp ? (1024 - gone) * (1024 - gone) / 1024 : 1024 - gone * gone / 1024;
    const std::int64_t envelope = std::min(i * 1024 / attack, fall);
    pcm[i] = static_cast<std::int16_t>((second - rumble) * envelope / 1024 * percent / 100);
  }
  return pcm;
}

constexpr auto kKeyClick = noise_burst<milliseconds(15)>(0x1000'0000, 12, 70, true);
constexpr auto kSquelchTail = noise_burst<milliseconds(120)>(0x2000'0000, 96, 35, false);

}  // namespace

std::span<const std::int16_t> key_click() { return kKeyClick; }
std::span<const std::int16_t> squelch_tail() { return kSquelchTail; }

}  // namespace wilco::dsp
