#pragma once

#include "clients/sdk/capture/band_filter.h"

namespace wilco::capture {

// Turns down the echo that the linear prediction leaves, band by band.
//
// The residual echo is estimated as what the filters' own uncertainty leaves, plus a learned share of the
// predicted echo: the leak. The near end is silent or talking. It is talking for a moment after a block that
// stands well over that estimate, and then each band loses only its share of echo. While it is silent, bands
// with echo go down to the background, and only then may the leak grow quickly, so a near voice cannot teach
// the suppressor to remove it.
class EchoSuppressor {
 public:
  EchoSuppressor();

  // For a block in which no echo is known. The background must be heard before an echo covers it.
  void listen(const dsp::Block& captured);
  // Takes in what is left of a block, and the echo that was taken from it. Returns true if the two match, and
  // the error is more than expected: then the echo path has changed, and it is no near voice.
  bool analyse(const dsp::Block& error, const dsp::Block& echo);
  // Then suppresses the echo in that block. Returns true if it held nothing else but the background.
  bool suppress(dsp::Block& error, const dsp::PowerSpectrum& misadjustment);

 private:
  void compare_phases(const dsp::Spectrum& error, const dsp::Spectrum& echo);
  bool error_matches_echo() const;
  bool hears_near_voice(float uncertain) const;
  void learn_leak();
  Bands gains() const;

  dsp::FftFrame error_frame_{};
  dsp::FftFrame echo_frame_{};
  // Powers.
  Bands error_{};
  Bands echo_{};      // With a decay, for the reverberation that outlasts the filter.
  Bands exposure_{};  // That, and what distortion may spread from other bands. The leak is a share of this.
  Bands residual_{};
  BandBackground background_;

  Bands leak_{};
  float usual_match_ = 0;  // The correlation of the error's phases with the echo's.
  float mismatch_ = 0;     // How far it has just been from that.
  int near_talk_blocks_ = 0;
  BandFilter filter_;
};

}  // namespace wilco::capture
