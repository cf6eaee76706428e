#include "libs/dsp/downmix.h"

namespace wilco::dsp {
namespace {

constexpr float kSpeechBandRate = 0.03F;  // 230 Hz.
constexpr Samples kDownmixMemory = 2 * kRate;
// Unrelated channels correlate a little by chance, and must not flip back and forth.
constexpr float kCorrelationToFlip = 0.3F;

}  // namespace

float Downmix::SpeechBand::filter(float sample) {
  for (float& low : lows) {
    sample += 1e-9F - low;  // The trace keeps silence from decaying into denormal numbers, which are slow.
    low += kSpeechBandRate * sample;
  }
  return sample;
}

template <typename Sample>
void Downmix::measure(std::span<const Sample> in, std::size_t frames) {
  const std::size_t count = channels_.size();
  if (!started_) {  // An offset is no step.
    for (std::size_t c = 0; c < count; ++c) channels_[c].band.lows[0] = to_unit(in[c]);
  }
  const auto loudest = std::ranges::max_element(channels_, {}, &Channel::power);
  const auto loudest_index = static_cast<std::size_t>(loudest - channels_.begin());
  const Channel leader = *loudest;
  const float rate = glide(frames, kDownmixMemory);
  for (std::size_t c = 0; c < count; ++c) {
    Channel& channel = channels_[c];
    SpeechBand leader_band = leader.band;
    float power = 0;
    float correlation = 0;
    for (std::size_t at = 0; at < frames * count; at += count) {
      const float sample = channel.band.filter(to_unit(in[at + c]));
      power += sample * sample;
      correlation += sample * leader_band.filter(to_unit(in[at + loudest_index]));
    }
    const auto length = static_cast<float>(frames);
    channel.power += (power / length + 1e-12F - channel.power) * rate;
    channel.correlation += (leader.polarity * correlation / length + 1e-20F - channel.correlation) * rate;
  }
  for (Channel& channel : channels_) {
    const float enough = kCorrelationToFlip * std::sqrt(channel.power) * std::sqrt(loudest->power);
    if (std::abs(channel.correlation) > enough) channel.polarity = std::copysign(1.0F, channel.correlation);
  }
}

template <typename Sample>
void Downmix::mix(std::span<const Sample> in, std::span<float> out) {
  if (channels_.size() == 1 || out.empty()) {
    average_channels(in, 1, out);
    return;
  }
  if (selected_ > 0) {
    for (std::size_t at = selected_ - 1; float& sample : out) {
      sample = selected_ <= channels_.size() ? to_unit(in[at]) : 0;
      at += channels_.size();
    }
    return;
  }
  measure(in, out.size());
  float total = 0;
  for (const Channel& channel : channels_) total += std::sqrt(channel.power);
  std::ranges::fill(out, 0.0F);
  for (std::size_t c = 0; c < channels_.size(); ++c) {
    Channel& channel = channels_[c];
    const float target = channel.polarity * std::sqrt(channel.power) / total;
    const float from = started_ ? channel.weight : target;
    const float step = (target - from) / static_cast<float>(out.size());
    for (std::size_t i = 0; i < out.size(); ++i) {
      out[i] += to_unit(in[i * channels_.size() + c]) * (from + step * static_cast<float>(i));
    }
    channel.weight = target;
  }
  started_ = true;
}

void Downmix::process(std::span<const float> in, std::span<float> out) { mix(in, out); }
void Downmix::process(std::span<const std::int16_t> in, std::span<float> out) { mix(in, out); }

}  // namespace wilco::dsp
