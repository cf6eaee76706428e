#pragma once

#include "clients/sdk/capture/band_filter.h"

namespace wilco::capture {

// Takes out the steady noise that a neural filter has left in: ReNameNoise's small model hardly touches hiss.
// The gains are Wiener's, with the decision-directed estimate of Ephraim and Malah (1984).
class WienerFilter {
 public:
  // `filtered` is what the neural filter made of the `input` before this one. No band is turned down twice.
  void process(const dsp::Block& input, dsp::Block& filtered);
  // Drops the audio that is inside, and keeps what it knows of the noise.
  void restart();

 private:
  dsp::FftFrame input_{};
  dsp::FftFrame filtered_{};
  BandBackground noise_;
  Bands last_power_{};
  Bands last_speech_{};
  BandFilter filter_;
};

}  // namespace wilco::capture
