#pragma once

#include "clients/sdk/session/sound_table.h"
#include "clients/sdk/session/voices.h"
#include "libs/dsp/resampler.h"

namespace wilco::sdk {

// pull(): decodes, mixes and converts exactly as much as is asked for, so nothing waits in a buffer.
class Renderer {
 public:
  Renderer(Exchange& exchange, SoundTable& sounds, Format format, int max_talkers);

  // It allocates.
  void set_format(Format format);

  void pull(std::span<float> pcm, TalkerSink* sink, Time now);
  void pull(std::span<std::int16_t> pcm, TalkerSink* sink, Time now);

 private:
  template <typename Sample>
  void pull_as(std::span<Sample> pcm, TalkerSink* sink, Time now);
  std::span<const float> next_output(std::size_t most_frames);
  void mix_block(std::size_t frames);
  dsp::Samples at_mix_rate(std::size_t frames) const;

  Exchange& exchange_;
  SoundTable& sounds_;
  Voices voices_;
  mix::Mixer mixer_;
  Format format_;
  dsp::Resampler resampler_;

  // Interleaved stereo, before and after the resampler.
  std::array<float, 2 * dsp::kBlock> mixed_{};
  std::array<float, 2 * dsp::kBlock> output_{};
  std::span<const float> unread_;

  // Of the pull in progress.
  Scene scene_;
  dsp::Samples pull_start_ = 0;
  dsp::Samples pull_size_ = 0;
  TalkerSink* sink_ = nullptr;
  Time pulled_at_;
};

}  // namespace wilco::sdk
