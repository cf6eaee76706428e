#include "libs/dsp/stretch.h"

namespace wilco::dsp {
namespace {

constexpr std::size_t kDecimation = 6;

Period best_period(std::span<const float> pcm, std::size_t shortest, std::size_t longest) {
  Period best{.likeness = -1};
  for (std::size_t length = shortest; length <= longest; ++length) {
    const auto first = pcm.first(length);
    const auto second = pcm.subspan(length, length);
    // Not the usual geometric mean: a change of level is a mismatch too.
    const float likeness = 2 * dot(first, second) / (dot(first, first) + dot(second, second) + 1e-12F);
    if (likeness >= best.likeness) best = {length, likeness};
  }
  return best;
}

}  // namespace

Period find_period(std::span<const float> pcm, std::size_t longest) {
  longest = std::min({longest, kMaxPeriod, pcm.size() / 2});
  if (longest < kMinPeriod) return {};
  std::array<float, 2 * kMaxPeriod / kDecimation> coarse{};
  for (std::size_t i = 0; i < 2 * longest; ++i) coarse[i / kDecimation] += pcm[i];
  const std::size_t near =
      best_period(coarse, kMinPeriod / kDecimation, longest / kDecimation).length * kDecimation;
  if (near == 0) return {};
  return best_period(pcm, near - kDecimation / 2, std::min(longest, near + kDecimation / 2));
}

std::size_t remove_period(std::span<float> pcm, std::size_t period) {
  crossfade(pcm.first(period), pcm.subspan(period, period));
  std::shift_left(pcm.begin(), pcm.end(), static_cast<std::ptrdiff_t>(period));
  return pcm.size() - period;
}

std::size_t repeat_period(std::span<float> buffer, std::size_t size, std::size_t period) {
  const auto old = buffer.first(size);
  std::ranges::copy_backward(old.subspan(period), buffer.first(size + period).end());
  std::ranges::copy(buffer.first(period), buffer.subspan(period).begin());
  crossfade(buffer.subspan(2 * period, period), buffer.subspan(period, period));
  return size + period;
}

}  // namespace wilco::dsp
