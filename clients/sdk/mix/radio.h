#pragma once

#include "libs/dsp/biquad.h"
#include "libs/model/net.h"

namespace wilco::mix {

struct Reception {
  model::RadioProfile profile;
  float quality = 1;    // 1 is a clear signal; toward 0 it hisses and breaks up.
  float occlusion = 0;  // 1 is behind a thick wall.
};

// The quality of a fading net's signal, `distance` being a share of its range.
float signal_quality(float distance);

// Turns one transmission's speech into what comes out of the set: click, band, drive, hiss and squelch.
// It adds no delay. The profile's gain is left to the mixer.
class Radio {
 public:
  // `seed` makes its hiss differ from that of other transmissions.
  explicit Radio(std::uint32_t seed = 0) : noise_index_(seed * 0x9E3779B9U) {}

  // In place. The first `speech` samples are speech; if that is not all of them, the transmission is over
  // and the rest must be zero.
  void process(std::span<float> pcm, std::size_t speech, const Reception& reception);
  // The squelch has played.
  bool finished() const { return finished_; }

 private:
  void break_up(std::span<float> pcm, float quality);
  void add_hiss(std::span<float> pcm, const Reception& reception);
  void colour(std::span<float> pcm, const model::RadioProfile& profile);
  void occlude(std::span<float> pcm, float occlusion);

  dsp::Biquad high_pass_;
  dsp::Biquad low_pass_;
  float low_hz_ = 0;
  float high_hz_ = 0;
  std::uint32_t noise_index_;
  std::size_t click_played_ = 0;
  std::size_t squelch_played_ = 0;
  bool finished_ = false;

  dsp::Samples until_next_fade_ = 0;
  bool faded_out_ = false;
  float carrier_ = 1;

  float occlusion_ = -1;  // As applied; negative before the first samples.
  std::array<float, 2> muffled_{};
};

}  // namespace wilco::mix
