#include "clients/sdk/capture/voice_detector.h"

namespace wilco::capture {
namespace {

// Levels, over the background's.
constexpr float kFaintRatio = 1.5F;
constexpr float kActiveRatio = 2;

constexpr float kVoicedPeriodicity = 0.55F;
constexpr float kLargestPitchStep = 0.08F;  // From one block to the next, as a share.
constexpr float kGlidingPitchStep = 0.003F;
constexpr float kLeastPitchRange = 0.02F;
constexpr int kGlidingBlocksToConfirm = 3;
constexpr int kUtteranceBlocks = 100;
constexpr int kLongestNoteBlocks = 1000;  // Nobody holds one longer: it is a machine, and so background.
constexpr int kShortestNoteBlocks = 5;
constexpr float kLowestNoteHz = 150;

}  // namespace

VoiceDetector::VoiceDetector() { high_pass_.tune(dsp::Biquad::high_pass(100)); }

VoiceDetector::Verdict VoiceDetector::classify(dsp::Block block) {
  high_pass_.process(block);
  const float level = dsp::rms(block);
  const Pitch pitch = pitch_.track(block);
  const float pitch_band_ratio = pitch.level / pitch_band_floor_.level();
  const float ratio = std::max(level / floor_.level(), pitch_band_ratio);
  const bool periodic = pitch.periodicity > kVoicedPeriodicity;

  if (periodic && pitch_band_ratio > kActiveRatio) {
    extend_run(pitch);
  } else {
    run_ = {};
  }
  if (run_.blocks < kShortestNoteBlocks || run_.blocks > kLongestNoteBlocks) {
    floor_.add(level);
    pitch_band_floor_.add(pitch.level);
  }
  utterance_blocks_ = run_.confirmed ? kUtteranceBlocks : std::max(utterance_blocks_ - 1, 0);

  Verdict verdict{.speech = utterance_blocks_ > 0 && run_.blocks >= 2};
  if (ratio > kFaintRatio) verdict.activity = ratio > kActiveRatio ? Activity::kActive : Activity::kFaint;
  if (run_.blocks >= kShortestNoteBlocks && pitch.hz > kLowestNoteHz) verdict.note = pitch.periodicity;
  return verdict;
}

void VoiceDetector::skip() {
  pitch_.track({});
  run_ = {};
  utterance_blocks_ = std::max(utterance_blocks_ - 1, 0);
}

void VoiceDetector::extend_run(const Pitch& pitch) {
  const float step = run_.blocks > 0 ? std::abs(pitch.hz / run_.last_hz - 1) : 1;
  if (step > kLargestPitchStep) {
    run_ = {.lowest_hz = pitch.hz, .highest_hz = pitch.hz, .first_level = pitch.level};
  } else if (step > kGlidingPitchStep) {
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
