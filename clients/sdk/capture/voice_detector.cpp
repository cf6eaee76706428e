#include "clients/sdk/capture/voice_detector.h"

namespace wilco::capture {
namespace {

// Levels, over the background's.
constexpr float kFaintRatio = 1.5F;
constexpr float kActiveRatio = 2;
constexpr float kActiveBandRatio = 8;        // Of power.
constexpr float kAudibleBandPower = 0.001F;  // A tone at -78 dBFS.
constexpr int kFewestActiveBands = 2;

constexpr float kVoicedPeriodicity = 0.55F;
constexpr float kLargestPitchStep = 0.08F;  // From one block to the next, as a share.
constexpr float kGlidingPitchStep = 0.003F;
constexpr float kLeastPitchRange = 0.02F;
constexpr int kGlidingBlocksToConfirm = 3;
constexpr int kUtteranceBlocks = 100;
constexpr int kShortestNoteBlocks = 5;
// Nobody holds one longer: it is a machine, and so background.
constexpr int kLongestNoteBlocks = 1500;
constexpr int kLongestFlatNoteBlocks = 300;
constexpr float kLowestNoteHz = 150;

constexpr float kMostBackgroundPeak = 3;     // A band's power a bin, over the median band's.
constexpr float kHarmlessBinPower = 0.001F;  // White noise at -57 dBFS.

// Gains that level the background's peaks, such as a whine or a rumble, in which a voice's pitch would be
// lost.
Bands flattening_gains(const Bands& background) {
  Bands density;
  for (std::size_t b = 0; b < kBands; ++b) {
    density[b] = background[b] / static_cast<float>(kBandEdges[b + 1] - kBandEdges[b]);
  }
  Bands gains = density;
  std::ranges::nth_element(gains, gains.begin() + kBands / 2);
  const float ceiling = std::max(kMostBackgroundPeak * gains[kBands / 2], kHarmlessBinPower);
  for (std::size_t b = 0; b < kBands; ++b)
    gains[b] = density[b] > ceiling ? std::sqrt(ceiling / density[b]) : 1;
  return gains;
}

// A meter can miss soft speech beside such a peak, where the ear does not.
bool stands_out(const Bands& power, const Bands& background) {
  int count = 0;
  for (std::size_t b = 0; b < kBands; ++b) {
    if (power[b] > kActiveBandRatio * background[b] + kAudibleBandPower) ++count;
  }
  return count >= kFewestActiveBands;
}

}  // namespace

VoiceDetector::VoiceDetector() { high_pass_.tune(dsp::Biquad::high_pass(100)); }

VoiceDetector::Verdict VoiceDetector::classify(dsp::Block block) {
  high_pass_.process(block);
  dsp::slide(frame_, block);
  const Bands power = band_powers(latest_spectrum(frame_));
  flattener_.process(block, frame_, flattening_gains(band_floor_.power()));
  const float level = dsp::rms(block);
  const Pitch pitch = pitch_.track(block);
  const float pitch_band_ratio = pitch.level / pitch_band_floor_.level();
  const float ratio = std::max(level / floor_.level(), pitch_band_ratio);

  if (pitch.periodicity > kVoicedPeriodicity && pitch_band_ratio > kActiveRatio) {
    extend_run(pitch);
  } else {
    run_ = {};
  }
  const bool sustained = run_.blocks >= kShortestNoteBlocks &&
                         run_.blocks <= (run_.confirmed ? kLongestNoteBlocks : kLongestFlatNoteBlocks);
  if (!sustained) {
    floor_.add(level);
    pitch_band_floor_.add(pitch.level);
    band_floor_.add(power);
  }
  utterance_blocks_ = run_.confirmed ? kUtteranceBlocks : std::max(utterance_blocks_ - 1, 0);

  Verdict verdict{.speech = utterance_blocks_ > 0 && run_.blocks >= 2};
  if (ratio > kFaintRatio) verdict.activity = Activity::kFaint;
  if (ratio > kActiveRatio || stands_out(power, band_floor_.power())) verdict.activity = Activity::kActive;
  if (sustained && pitch.hz > kLowestNoteHz) verdict.note = pitch.periodicity;
  return verdict;
}

void VoiceDetector::skip() {
  frame_ = {};
  pitch_.track({});
  run_ = {};
  utterance_blocks_ = std::max(utterance_blocks_ - 1, 0);
}

void VoiceDetector::extend_run(const Pitch& pitch) {
  const float step = run_.blocks > 0 ? std::abs(pitch.hz / run_.last_hz - 1) : 1;
  if (step > kLargestPitchStep) {
    run_ = {.lowest_hz = pitch.hz, .highest_hz = pitch.hz, .first_level = pitch.level};
  } else if (step > kGlidingPitchStep && pitch.has_overtones) {
    ++run_.gliding_blocks;
  }
  ++run_.blocks;
  run_.last_hz = pitch.hz;
  run_.lowest_hz = std::min(run_.lowest_hz, pitch.hz);
  run_.highest_hz = std::max(run_.highest_hz, pitch.hz);
  // Something that was struck rings with a wavering pitch too, but it dies away from the start.
  const bool sustained = pitch.level > 0.5F * run_.first_level;
  run_.confirmed = run_.confirmed || (sustained && run_.gliding_blocks >= kGlidingBlocksToConfirm &&
                                      run_.highest_hz > (1 + kLeastPitchRange) * run_.lowest_hz);
}

}  // namespace wilco::capture
