#pragma once

#include "clients/sdk/capture/bands.h"

namespace wilco::capture {

// A gain for each band, new with each block. It is a minimum-phase filter, and so adds no delay, where
// overlapping windows would add a block.
class BandFilter {
 public:
  BandFilter();

  // `frame` ends with `block`. The gains are above 0.
  void process(dsp::Block& block, const dsp::FftFrame& frame, const Bands& gains);

 private:
  Bands gains_{};
  dsp::Spectrum response_;
};

}  // namespace wilco::capture
