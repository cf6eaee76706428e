#pragma once

#include <vector>

#include "libs/dsp/audio.h"

namespace wilco::dsp {

// Interleaved channels to one. Each channel counts by its recent level, so a microphone on one input of
// several keeps its level, where an average would halve it or worse.
class Downmix {
 public:
  explicit Downmix(int channels) : channels_(channels, {.weight = 1.0F / static_cast<float>(channels)}) {}

  // `in` holds out.size() frames.
  template <typename Sample>
  void process(std::span<const Sample> in, std::span<float> out) {
    if (channels_.size() == 1) {
      std::ranges::transform(in, out.begin(), [](Sample sample) { return to_unit(sample); });
      return;
    }
    const float total = measure(in, out.size());
    std::ranges::fill(out, 0.0F);
    for (std::size_t c = 0; c < channels_.size(); ++c) {
      Channel& channel = channels_[c];
      const float target = std::sqrt(channel.power) / total;
      const float step = (target - channel.weight) / static_cast<float>(out.size());
      for (std::size_t i = 0; i < out.size(); ++i) {
        out[i] += to_unit(in[i * channels_.size() + c]) * (channel.weight + step * static_cast<float>(i));
      }
      channel.weight = target;
    }
  }

 private:
  struct Channel {
    float power = 0;
    float weight = 0;
  };

  template <typename Sample>
  float measure(std::span<const Sample> in, std::size_t frames) {
    const float rate = glide(frames, kRate);
    float total = 0;
    for (std::size_t c = 0; c < channels_.size(); ++c) {
      float sum = 0;
      for (std::size_t i = c; i < in.size(); i += channels_.size()) sum += to_unit(in[i]) * to_unit(in[i]);
      float& power = channels_[c].power;
      power += (sum / static_cast<float>(frames) + 1e-12F - power) * rate;
      total += std::sqrt(power);
    }
    return total;
  }

  std::vector<Channel> channels_;
};

}  // namespace wilco::dsp
