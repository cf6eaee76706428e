#pragma once

#include "clients/sdk/capture/speaker_model.h"
#include "libs/dsp/tape.h"

namespace wilco::capture {

// For counts of blocks since an event, which must not overflow.
inline constexpr int kLongAgo = 1 << 20;
constexpr int count_up(int blocks) { return std::min(blocks + 1, kLongAgo); }

// Predicts the echo of one reference whose delay is known: clock drift, then the speaker, then the room. All
// its blocks are pre-emphasised.
//
// The room is learned twice. The main filter expects it to stay as it is, and gives the prediction. The
// shadow expects it to change, so it follows a moved microphone quickly, but a near voice leads it astray.
// Whichever is clearly ahead is copied to the other.
class EchoModel {
 public:
  explicit EchoModel(const dsp::Tape& reference);

  // The echo in the block at `position` of the captured tape.
  const dsp::Block& predict(dsp::Samples position);
  // `error` is what is left of that block after every reference's prediction.
  void adapt(const dsp::Block& error, float captured_power);
  // Adds the power of the echo that the prediction is expected to miss.
  void add_misadjustment(dsp::PowerSpectrum& power) const;

  // The room may have become quite another. `captured_power` is of a recent block of the microphone's.
  void doubt(float captured_power);
  // The strongest arrival is at `offset`, as EchoDelayEstimator gives it, and `delay` after the reference was
  // recorded. What is known of the room is kept, as it is usually a buffer that changed.
  void align(dsp::Samples offset, dsp::Samples delay);

  dsp::Samples offset() const;
  // False while the reference has been silent for longer than the room rings.
  bool is_sounding() const { return silent_blocks_ <= EchoFilter::kPartitions; }
  // Blocks of sound since the prediction last took most of the microphone's signal away.
  int blocks_since_success() const { return blocks_since_success_; }
  // The microphone has been far quieter than the prediction.
  bool has_vanished() const { return vanished_blocks_ >= 5; }

 private:
  dsp::Block read_reference(dsp::Samples position) const;
  void take_reference(dsp::Samples position);
  void compare_filters(const dsp::Block& error, const dsp::Block& shadow_error);
  void follow_drift(const dsp::Block& error);

  const dsp::Tape& reference_;
  dsp::Samples lead_ = 0;
  double offset_ = 0;  // Of the block that is read for the first partition.
  double drift_ = 0;   // How much that grows with each sample.
  std::optional<dsp::Samples> next_position_;
  std::size_t silent_blocks_ = 0;

  SpeakerModel speaker_;
  SpectrumHistory played_{EchoFilter::kPartitions};
  float played_power_ = 0;
  EchoFilter main_;
  EchoFilter shadow_;
  dsp::Block echo_{};
  float main_error_ = 0;
  float shadow_error_ = 0;
  int blocks_since_success_ = 100;
  int vanished_blocks_ = 0;
  // The regression of the microphone's power on the reference's: the usual coupling of the two.
  double cross_moment_ = 0;
  double played_moment_ = 0;
};

}  // namespace wilco::capture
