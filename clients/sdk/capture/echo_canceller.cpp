#include "clients/sdk/capture/echo_canceller.h"

#include <speex/speex_echo.h>

#include <utility>

namespace wilco::capture {
namespace {

constexpr int kEchoTail = dsp::milliseconds(120);
// The reference runs this far ahead of the echo, so that the filter sees all of its start.
constexpr dsp::Samples kReferenceLead = dsp::milliseconds(12);
constexpr dsp::Samples kAlignmentSlack = dsp::milliseconds(11);
constexpr int kInterpolationTaps = 16;
constexpr double kMostDrift = 1e-3;
constexpr float kSuppressedGain = 0.05F;
constexpr float kAudibleReference = 0.003F;
constexpr int kMostFutileBlocks = 2000;
constexpr int kTrustBlocks = 200;
constexpr int kNearTalkHoldBlocks = 20;

// What speexdsp does to the microphone's signal before it subtracts the echo.
constexpr dsp::Biquad::Coefficients speex_notch() {
  constexpr double kRadius = 0.992;
  return {kRadius, -2 * kRadius, kRadius, -2 * kRadius,
          kRadius * kRadius + 0.7 * (1 - kRadius) * (1 - kRadius)};
}

}  // namespace

EchoCanceller::EchoCanceller(const dsp::Tape& played)
    : played_(played), finder_(played), filter_(nullptr, speex_echo_state_destroy) {}

void EchoCanceller::process(dsp::Block& block, dsp::Samples position, dsp::Samples end) {
  offset_ += drift_ * static_cast<double>(position - std::exchange(last_position_, position));
  finder_.observe(block, position, end);
  if (finder_.offset()) align(*finder_.offset());
  if (!filter_) return;

  dsp::Block echo = block;
  notch_.process(echo);
  const dsp::Block reference = read_reference(position);
  cancel(block, reference);
  for (std::size_t i = 0; i < echo.size(); ++i) echo[i] -= block[i];
  follow_drift(echo, block);
  suppress(echo, block);

  // Headphones have been plugged in, or the match was chance.
  if (dsp::rms(reference) > kAudibleReference) ++futile_blocks_;
  if (trusted_blocks_ > 0 || finder_.offset()) futile_blocks_ = 0;
  if (futile_blocks_ > kMostFutileBlocks) filter_.reset();
}

void EchoCanceller::align(dsp::Samples found) {
  const auto wanted = static_cast<double>(found + kReferenceLead);
  if (filter_ && (std::abs(wanted - offset_) <= kAlignmentSlack || trusted_blocks_ > 0)) return;
  offset_ = wanted;
  filter_.reset(speex_echo_state_init(dsp::kBlock, kEchoTail));
  int rate = dsp::kRate;
  speex_echo_ctl(filter_.get(), SPEEX_ECHO_SET_SAMPLING_RATE, &rate);
  notch_ = {};
  notch_.tune(speex_notch());
}

// Between samples, by a windowed sinc. Drift within one block is too small to matter.
dsp::Block EchoCanceller::read_reference(dsp::Samples position) const {
  constexpr int kBefore = kInterpolationTaps / 2 - 1;
  const double whole = std::floor(offset_);
  std::array<float, kInterpolationTaps> kernel{};
  for (int tap = 0; tap < kInterpolationTaps; ++tap) {
    const double x = std::numbers::pi * (tap - kBefore - (offset_ - whole));
    const double window = 0.5 + 0.5 * std::cos(2 * x / kInterpolationTaps);
    kernel[tap] = static_cast<float>(std::abs(x) < 1e-9 ? 1 : window * std::sin(x) / x);
  }
  std::array<float, dsp::kBlock + kInterpolationTaps> played;
  played_.read(position + static_cast<dsp::Samples>(whole) - kBefore, played);
  dsp::Block reference;
  for (std::size_t i = 0; i < reference.size(); ++i)
    reference[i] = dsp::dot(kernel, std::span(played).subspan(i));
  return reference;
}

void EchoCanceller::cancel(dsp::Block& block, const dsp::Block& reference) {
  std::array<std::int16_t, dsp::kBlock> near{};
  std::array<std::int16_t, dsp::kBlock> far{};
  std::array<std::int16_t, dsp::kBlock> rest{};
  std::ranges::transform(block, near.begin(), dsp::to_int16);
  std::ranges::transform(reference, far.begin(), dsp::to_int16);
  speex_echo_cancellation(filter_.get(), near.data(), far.data(), rest.data());
  std::ranges::transform(rest, block.begin(), [](std::int16_t sample) { return dsp::to_unit(sample); });
}

// If the real echo is earlier than the predicted one, what is left looks like the prediction's slope. That
// steers the reference's phase and rate, as in a phase-locked loop.
void EchoCanceller::follow_drift(const dsp::Block& echo, const dsp::Block& rest) {
  float along = 0;
  float slope_power = 0;
  float rest_power = 0;
  for (std::size_t i = 2; i + 2 < echo.size(); ++i) {
    // Both are differenced once more, which gives weight to the highs, where a slip shows first.
    const float slope = (echo[i + 1] - echo[i - 1] - echo[i] + echo[i - 2]) / 2;
    const float left = rest[i] - rest[i - 1];
    along += slope * left;
    slope_power += slope * slope;
    rest_power += left * left;
  }
  if (slope_power < 1e-8F) return;
  const double early_by = std::clamp(along / (slope_power + rest_power), -0.5F, 0.5F);
  offset_ += 0.3 * early_by;
  drift_ = std::clamp(drift_ + 0.006 * early_by / dsp::kBlock, -kMostDrift, kMostDrift);
}

// The filter leaves a little. While that is all there is, it is turned down.
void EchoCanceller::suppress(const dsp::Block& echo, dsp::Block& rest) {
  echo_power_ = std::max(dsp::dot(echo, echo), echo_power_ * 0.85F) + 1e-12F;
  const bool echo_matters = echo_power_ > 1e-4F;
  const bool near_talk = dsp::dot(rest, rest) > 0.25F * echo_power_;
  const bool works = dsp::dot(rest, rest) < 0.05F * dsp::dot(echo, echo);
  trusted_blocks_ = works ? kTrustBlocks : std::max(trusted_blocks_ - 1, 0);
  near_talk_blocks_ = near_talk && echo_matters ? kNearTalkHoldBlocks : std::max(near_talk_blocks_ - 1, 0);
  const float target = echo_matters && near_talk_blocks_ == 0 ? std::max(kSuppressedGain, gain_ / 2) : 1;
  dsp::ramp(rest, std::exchange(gain_, target), target);
}

}  // namespace wilco::capture
