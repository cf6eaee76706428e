#pragma once

#include "clients/sdk/capture/activity.h"
#include "clients/sdk/capture/band_filter.h"
#include "clients/sdk/capture/noise_floor.h"
#include "clients/sdk/capture/pitch_tracker.h"

namespace wilco::capture {

// Voice activity detection that does not depend on the level.
//
// A run is a series of periodic blocks above the background whose pitch does not jump. It is confirmed as a
// voice once its pitch has glided, with overtones: clicks and hiss have no pitch, that of beeps and most
// instruments stands still, and a siren or a resonance has no overtones. For a second after a confirmed run
// the speaker is in an utterance, where any run counts, so flat syllables do not chop a sentence. Only a
// confirmed run prolongs an utterance.
class VoiceDetector {
 public:
  struct Verdict {
    Activity activity = Activity::kSilent;
    bool speech = false;
    // In a sustained, high note: the share of the block's power that is periodic. Otherwise 0.
    float note = 0;
  };

  VoiceDetector();

  Verdict classify(dsp::Block block);
  // For a block that is not the microphone's own sound, and so says nothing about its background.
  void skip();

 private:
  struct Run {
    int blocks = 0;
    float last_hz = 0;
    float lowest_hz = 0;
    float highest_hz = 0;
    float first_level = 0;
    int gliding_blocks = 0;
    bool confirmed = false;
  };

  void extend_run(const Pitch& pitch);

  dsp::Biquad high_pass_;
  PitchTracker pitch_;
  NoiseFloor floor_;
  NoiseFloor pitch_band_floor_;
  dsp::FftFrame frame_{};
  BandBackground band_floor_;
  BandFilter flattener_;
  Run run_;
  int utterance_blocks_ = 0;  // Still to go.
};

}  // namespace wilco::capture
