#pragma once

#include <optional>

#include "libs/dsp/tape.h"

namespace wilco::capture {

// Finds where on the played tape the microphone's echo comes from, if it has any, by matching the rises and
// falls of the two signals' levels.
class EchoFinder {
 public:
  static constexpr dsp::Samples kStep = dsp::kBlock / 2;
  static constexpr std::size_t kLags = 120;  // Up to 600 ms of delay.

  explicit EchoFinder(const dsp::Tape& played) : played_(played) {}

  // `block` is at `position` of the captured tape, which now ends at `end`.
  void observe(const dsp::Block& block, dsp::Samples position, dsp::Samples end);
  // A position on the played tape, less that of its echo on the captured one. Good to about kStep, and
  // absent while the match is in doubt.
  std::optional<dsp::Samples> offset() const { return offset_; }

 private:
  // The change of a signal's log level from one step to the next.
  struct Contour {
    float step(std::span<const float> pcm);
    float last_sample = 0;
    std::array<float, 2> earlier_powers{};
    float level = 0;
  };

  void follow_tapes(dsp::Samples position, dsp::Samples end);
  void push_played(dsp::Samples position);
  void decide();

  const dsp::Tape& played_;
  std::optional<dsp::Samples> anchor_;  // The offset at lag 0.
  dsp::Samples expected_position_ = -1;
  int blocks_adrift_ = 0;

  Contour captured_contour_;
  Contour played_contour_;
  std::array<float, kLags> played_changes_{};  // Newest first.
  std::array<float, kLags> match_{};
  float captured_power_ = 0;
  float played_power_ = 0;
  int steps_ = 0;
  std::size_t candidate_ = 0;
  int candidate_steps_ = 0;
  std::optional<dsp::Samples> offset_;
};

}  // namespace wilco::capture
