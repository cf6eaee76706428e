#include "clients/sdk/mix/radio.h"

#include "libs/dsp/cues.h"

namespace wilco::mix {
namespace {

constexpr float kClearShareOfRange = 0.4F;
constexpr float kQualityAtRange = 0.1F;
constexpr float kWeakSignalHiss = 0.15F;
constexpr dsp::Samples kFadeLength = dsp::milliseconds(40);
constexpr float kCarrierStep = 1.0F / dsp::milliseconds(4);
constexpr float kOccludedGain = 0.35F;
constexpr float kOccludedPole = 0.9F;  // Two of them: 6 dB down at 800 Hz.

// Adds as much of the rest of a cue as fits, and returns how much that was.
std::size_t add_cue(std::span<const std::int16_t> rest, std::span<float> pcm) {
  const std::size_t count = std::min(rest.size(), pcm.size());
  for (std::size_t i = 0; i < count; ++i) pcm[i] += dsp::to_unit(rest[i]);
  return count;
}

}  // namespace

float signal_quality(float distance) {
  const float faded = std::clamp((distance - kClearShareOfRange) / (1 - kClearShareOfRange), 0.0F, 1.0F);
  return 1 - faded * (1 - kQualityAtRange);
}

void Radio::process(std::span<float> pcm, std::size_t speech, const Reception& reception) {
  const bool over = speech < pcm.size();
  // A weak signal is part of the game, so it breaks up for those who switch the effect off too.
  break_up(pcm.first(speech), reception.quality);
  if (reception.profile.radio_effect) {
    add_hiss(pcm.first(speech), reception);
    colour(pcm, reception.profile);
    click_played_ += add_cue(dsp::key_click().subspan(click_played_), pcm);
    squelch_played_ += add_cue(dsp::squelch_tail().subspan(squelch_played_), pcm.subspan(speech));
    finished_ = squelch_played_ == dsp::squelch_tail().size();
  } else {
    click_played_ = dsp::key_click().size();
    finished_ = over;
  }
  occlude(pcm, reception.occlusion);
}

void Radio::break_up(std::span<float> pcm, float quality) {
  if (quality >= 1 && carrier_ == 1) return;
  const float weakness = 1 - quality;
  for (float& sample : pcm) {
    if (--until_next_fade_ < 0) {
      until_next_fade_ = kFadeLength;
      faded_out_ = (dsp::noise(noise_index_++) + 1) / 2 < weakness * weakness * weakness;
    }
    carrier_ = std::clamp(carrier_ + (faded_out_ ? -kCarrierStep : kCarrierStep), 0.0F, 1.0F);
    sample *= carrier_;
  }
}

void Radio::add_hiss(std::span<float> pcm, const Reception& reception) {
  const float weakness = 1 - reception.quality;
  const float level = reception.profile.hiss + kWeakSignalHiss * weakness * weakness;
  for (float& sample : pcm) sample += level * dsp::noise(noise_index_++);
}

void Radio::colour(std::span<float> pcm, const model::RadioProfile& profile) {
  if (profile.band_low_hz != low_hz_ || profile.band_high_hz != high_hz_) {
    low_hz_ = profile.band_low_hz;
    high_hz_ = profile.band_high_hz;
    high_pass_.tune(dsp::Biquad::high_pass(low_hz_));
    low_pass_.tune(dsp::Biquad::low_pass(high_hz_));
  }
  high_pass_.process(pcm);
  low_pass_.process(pcm);
  if (profile.drive < 0.01F) return;
  const float drive = profile.drive;
  const float scale = 1 / dsp::soft_clip(drive);  // Full scale stays full scale.
  for (float& sample : pcm) sample = dsp::soft_clip(sample * drive) * scale;
}

void Radio::occlude(std::span<float> pcm, float occlusion) {
  if (occlusion_ < 0) occlusion_ = occlusion;
  if (occlusion == 0 && occlusion_ == 0) return;
  constexpr float kStep = 1.0F / dsp::milliseconds(100);
  for (float& sample : pcm) {
    occlusion_ += std::clamp(occlusion - occlusion_, -kStep, kStep);
    const float pole = kOccludedPole * occlusion_ * (2 - occlusion_);
    muffled_[0] = sample + (muffled_[0] - sample) * pole + 1e-20F;  // Keeps clear of denormal numbers.
    muffled_[1] = muffled_[0] + (muffled_[1] - muffled_[0]) * pole;
    sample = muffled_[1] * (1 - (1 - kOccludedGain) * occlusion_);
  }
}

}  // namespace wilco::mix
