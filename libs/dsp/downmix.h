#pragma once

#include <vector>

#include "libs/dsp/audio.h"

namespace wilco::dsp {

// Interleaved channels to their mean. `in` holds out.size() frames. Unlike Downmix it never changes, as an
// echo canceller's reference must not.
template <typename Sample>
void average_channels(std::span<const Sample> in, std::size_t channels, std::span<float> out) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    float sum = 0;
    for (const Sample sample : in.subspan(i * channels, channels)) sum += to_unit(sample);
    out[i] = sum / static_cast<float>(channels);
  }
}

// Interleaved channels to one, however they are wired. Each counts by its recent level in the band of speech,
// so a microphone on one input of several keeps its level, whatever hum or offset the others have. One that
// is the inverse of the loudest is turned over, where an average would cancel both. Only the constructor
// allocates.
class Downmix {
 public:
  explicit Downmix(int channels) : channels_(channels) {}

  // Only this channel, counted from 1, or all of them for 0. One that is not there is silence, so that no
  // other is heard in its place. A single channel is always taken.
  void select(int channel) { selected_ = static_cast<std::size_t>(channel); }

  // `in` holds out.size() frames.
  void process(std::span<const float> in, std::span<float> out);
  void process(std::span<const std::int16_t> in, std::span<float> out);

 private:
  // Two first-order high-pass filters in a row.
  struct SpeechBand {
    float filter(float sample);
    std::array<float, 2> lows{};
  };

  struct Channel {
    SpeechBand band;
    float power = 0;
    float correlation = 0;  // With the loudest channel as that is mixed in. Not normalised.
    float polarity = 1;
    float weight = 0;
  };

  template <typename Sample>
  void mix(std::span<const Sample> in, std::span<float> out);
  template <typename Sample>
  void measure(std::span<const Sample> in, std::size_t frames);

  std::vector<Channel> channels_;
  std::size_t selected_ = 0;
  bool started_ = false;
};

}  // namespace wilco::dsp
