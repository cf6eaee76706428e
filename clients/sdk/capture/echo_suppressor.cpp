#include "clients/sdk/capture/echo_suppressor.h"

#include <numeric>

#include "clients/sdk/capture/echo_delay_estimator.h"

namespace wilco::capture {
namespace {

// All ratios are of power.
constexpr float kEchoDecay = 0.75F;         // A block: a reverberation time of 480 ms.
constexpr float kDistortionSpread = 0.15F;  // Of the mean band's echo, into every band.

constexpr float kFirstLeak = 0.1F;
constexpr float kLeastLeak = 1e-4F;
constexpr float kMostLeak = 1;
// These steps balance where the leak is exceeded in one block of 18.
constexpr float kLeakRise = 1.4F;
constexpr float kLeakFall = 0.98F;
constexpr float kLeakRiseInNearTalk = 1.005F;

constexpr float kNearVoiceMargin = 6;         // Over a band's residual echo and background.
constexpr float kNearVoiceShare = 0.4F;       // Of the error, that must be in such bands.
constexpr float kFaintestNearVoice = 0.003F;  // Of the echo.
constexpr float kSureNearVoice = 0.5F;        // Likewise: however large the leak, this much is a voice.
// One odd block of echo earns a short hold, and a syllable the whole of it.
constexpr int kHoldPerNearBlock = 3;
constexpr int kLongestNearTalkHold = 25;
constexpr float kLeastNearTalkGain = 0.1F;
constexpr float kLeastGain = 0.003F;

constexpr float kMismatchRate = 0.3F;
// A filter that cannot fit the speaker always matches its error a little, which is no news.
constexpr float kUsualMatchRate = 0.02F;
constexpr float kMismatchOfChange = 0.3F;
constexpr float kLeastErrorOfChange = 0.03F;  // Of the echo.

float total(const Bands& bands) { return std::reduce(bands.begin(), bands.end()); }

}  // namespace

EchoSuppressor::EchoSuppressor() { leak_.fill(kFirstLeak); }

void EchoSuppressor::listen(const dsp::Block& captured) {
  dsp::slide(error_frame_, captured);
  background_.add(band_powers(latest_spectrum(error_frame_)));
  echo_ = {};
  near_talk_blocks_ = 0;
}

bool EchoSuppressor::analyse(const dsp::Block& error, const dsp::Block& echo) {
  dsp::slide(error_frame_, error);
  dsp::slide(echo_frame_, echo);
  const dsp::Spectrum error_spectrum = latest_spectrum(error_frame_);
  const dsp::Spectrum echo_spectrum = latest_spectrum(echo_frame_);
  error_ = band_powers(error_spectrum);
  background_.add(error_);
  const Bands predicted = band_powers(echo_spectrum);
  for (std::size_t b = 0; b < kBands; ++b) echo_[b] = std::max(predicted[b], kEchoDecay * echo_[b]) + 1e-12F;
  const float spread = kDistortionSpread * total(echo_) / kBands;
  for (std::size_t b = 0; b < kBands; ++b) exposure_[b] = echo_[b] + spread;

  compare_phases(error_spectrum, echo_spectrum);
  return error_matches_echo() && near_talk_blocks_ > 0 &&
         total(error_) > kLeastErrorOfChange * total(predicted);
}

void EchoSuppressor::compare_phases(const dsp::Spectrum& error, const dsp::Spectrum& echo) {
  const Phases left = Phases::of(error);
  const Phases taken = Phases::of(echo);
  const float match = (dsp::dot(left.re, taken.re) + dsp::dot(left.im, taken.im)) / Phases::kCount;
  usual_match_ += kUsualMatchRate * taken.weight * (match - usual_match_);
  mismatch_ += kMismatchRate * (match - usual_match_ * taken.weight - mismatch_) + 1e-12F;
}

bool EchoSuppressor::error_matches_echo() const { return std::abs(mismatch_) > kMismatchOfChange; }

bool EchoSuppressor::suppress(dsp::Block& error, const dsp::PowerSpectrum& misadjustment) {
  const Bands uncertain = band_sums(misadjustment);
  for (std::size_t b = 0; b < kBands; ++b) residual_[b] = uncertain[b] + leak_[b] * exposure_[b];
  const bool near_voice = hears_near_voice(total(uncertain));
  if (near_voice) {
    near_talk_blocks_ = std::min(near_talk_blocks_ + kHoldPerNearBlock, kLongestNearTalkHold);
  } else {
    near_talk_blocks_ = error_matches_echo() ? 0 : std::max(near_talk_blocks_ - 1, 0);
  }
  learn_leak();
  filter_.process(error, error_frame_, gains());
  return !near_voice && total(residual_) > 0.3F * total(background_.power());
}

bool EchoSuppressor::hears_near_voice(float uncertain) const {
  const Bands& background = background_.power();
  const float most_echo = kSureNearVoice * (total(echo_) + kNearVoiceMargin * uncertain);
  if (total(error_) > most_echo + 2 * kNearVoiceMargin * total(background)) return true;
  float unexplained = 0;
  for (std::size_t b = 0; b < kBands; ++b) {
    if (error_[b] > kNearVoiceMargin * (residual_[b] + 2 * background[b])) unexplained += error_[b];
  }
  return unexplained > kNearVoiceShare * total(error_) && unexplained > kFaintestNearVoice * total(echo_);
}

// Steps of a fixed ratio settle on a quantile, whatever the outliers.
void EchoSuppressor::learn_leak() {
  const Bands& background = background_.power();
  const float rise = near_talk_blocks_ > 0 ? kLeakRiseInNearTalk : kLeakRise;
  for (std::size_t b = 0; b < kBands; ++b) {
    if (exposure_[b] < 30 * background[b]) continue;  // A leak would not show.
    const bool exceeded = error_[b] > leak_[b] * exposure_[b] + 4 * background[b];
    leak_[b] = std::clamp(leak_[b] * (exceeded ? rise : kLeakFall), kLeastLeak, kMostLeak);
  }
}

Bands EchoSuppressor::gains() const {
  const Bands& background = background_.power();
  Bands gains;
  for (std::size_t b = 0; b < kBands; ++b) {
    const float error = error_[b] + 1e-12F;
    if (near_talk_blocks_ > 0) {
      gains[b] = std::max(1 - residual_[b] / error, kLeastNearTalkGain);
    } else {
      const float to_background = std::sqrt(background[b] / error);
      const float if_inaudible = 1 - 4 * residual_[b] / background[b];
      gains[b] = std::clamp(std::max(to_background, if_inaudible), kLeastGain, 1.0F);
    }
  }
  return gains;
}

}  // namespace wilco::capture
