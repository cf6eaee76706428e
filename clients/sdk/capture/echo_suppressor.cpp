#include "clients/sdk/capture/echo_suppressor.h"

#include <numeric>

#include "clients/sdk/capture/echo_delay_estimator.h"

namespace wilco::capture {
namespace {

constexpr float kEchoDecay = 0.75F;  // A block: a reverberation time of 480 ms.
constexpr float kDistortionSpread = 0.02F;
constexpr float kMisadjustmentWeight = 1;
constexpr float kFirstLeak = 0.1F;
constexpr float kLeastLeak = 1e-4F;
constexpr float kMostLeak = 1;
constexpr float kLeakRise = 1.2F;
constexpr float kLeakRiseInNearTalk = 1.005F;
constexpr float kLeakFall = 0.96F;

constexpr float kNearVoiceMargin = 6;
constexpr float kNearVoiceShare = 0.4F;
constexpr float kFaintestNearVoice = 0.003F;  // Of the echo's power.
constexpr int kNearTalkHoldBlocks = 25;
constexpr float kOversubtraction = 1.5F;
constexpr float kLeastNearTalkGain = 0.1F;
constexpr float kLeastGain = 0.003F;

constexpr float kMismatchMemory = 0.7F;
constexpr float kMismatchOfChange = 0.3F;

float total(const Bands& bands) { return std::reduce(bands.begin(), bands.end()); }

}  // namespace

EchoSuppressor::EchoSuppressor() { leak_.fill(kFirstLeak); }

bool EchoSuppressor::analyse(const dsp::Block& error, const dsp::Block& echo) {
  dsp::slide(error_frame_, error);
  dsp::slide(echo_frame_, echo);
  const dsp::Spectrum error_spectrum = latest_spectrum(error_frame_);
  const dsp::Spectrum echo_spectrum = latest_spectrum(echo_frame_);
  error_ = band_powers(error_spectrum);
  background_.add(error_);
  const Bands predicted = band_powers(echo_spectrum);
  for (std::size_t b = 0; b < kBands; ++b) {
    echo_[b] = std::max(predicted[b], kEchoDecay * echo_[b]) + 1e-12F;
  }
  const float spread = kDistortionSpread * total(echo_) / kBands;
  for (std::size_t b = 0; b < kBands; ++b) exposure_[b] = echo_[b] + spread;

  const Phases left = Phases::of(error_spectrum);
  const Phases taken = Phases::of(echo_spectrum);
  const float match = (dsp::dot(left.re, taken.re) + dsp::dot(left.im, taken.im)) / Phases::kCount;
  mismatch_ = kMismatchMemory * mismatch_ + (1 - kMismatchMemory) * match + 1e-12F;
  return std::abs(mismatch_) > kMismatchOfChange && near_talk_blocks_ > 0 &&
         total(error_) > 0.03F * total(predicted);
}

bool EchoSuppressor::suppress(dsp::Block& error, const dsp::PowerSpectrum& misadjustment) {
  const Bands uncertain = band_sums(misadjustment);
  for (std::size_t b = 0; b < kBands; ++b) {
    residual_[b] = kMisadjustmentWeight * uncertain[b] + leak_[b] * exposure_[b];
  }
  const bool near_voice = hears_near_voice();
  near_talk_blocks_ = near_voice ? kNearTalkHoldBlocks : std::max(near_talk_blocks_ - 1, 0);
  if (std::abs(mismatch_) > kMismatchOfChange && !near_voice) near_talk_blocks_ = 0;
  learn_leak();
  filter_.process(error, error_frame_, gains());
  return !near_voice && total(residual_) > 0.3F * total(background_.power());
}

bool EchoSuppressor::hears_near_voice() const {
  float unexplained = 0;
  for (std::size_t b = 0; b < kBands; ++b) {
    if (error_[b] > kNearVoiceMargin * (residual_[b] + 2 * background_.power()[b])) unexplained += error_[b];
  }
  return unexplained > kNearVoiceShare * total(error_) && unexplained > kFaintestNearVoice * total(echo_);
}

// Steps of a fixed ratio settle on a high quantile, whatever the outliers.
void EchoSuppressor::learn_leak() {
  for (std::size_t b = 0; b < kBands; ++b) {
    if (exposure_[b] < 30 * background_.power()[b]) continue;
    const bool more = error_[b] > leak_[b] * exposure_[b] + 4 * background_.power()[b];
    const float step = !more ? kLeakFall : near_talk_blocks_ > 0 ? kLeakRiseInNearTalk : kLeakRise;
    leak_[b] = std::clamp(leak_[b] * step, kLeastLeak, kMostLeak);
  }
}

Bands EchoSuppressor::gains() const {
  Bands gains;
  for (std::size_t b = 0; b < kBands; ++b) {
    const float error = error_[b] + 1e-12F;
    if (near_talk_blocks_ > 0) {
      gains[b] = std::max(1 - kOversubtraction * residual_[b] / error, kLeastNearTalkGain);
    } else {
      const float to_background = std::sqrt(background_.power()[b] / error);
      gains[b] = std::clamp(std::max(to_background, 1 - 4 * residual_[b] / background_.power()[b]),
                            kLeastGain, 1.0F);
    }
  }
  return gains;
}

}  // namespace wilco::capture
