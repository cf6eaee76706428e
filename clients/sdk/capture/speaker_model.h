#pragma once

#include "clients/sdk/capture/echo_filter.h"
#include "libs/dsp/emphasis.h"

namespace wilco::capture {

// The loudspeaker's distortion, as a curve ahead of the room's filter (a Hammerstein model). The curve is a
// weighted sum of a straight line, saturations at several levels and one asymmetry. Recursive least squares
// finds the weights, and with them any change of volume, far sooner than the filter could.
class SpeakerModel {
 public:
  SpeakerModel();

  // What the speaker makes of the next block, pre-emphasised.
  dsp::Block play(const dsp::Block& reference);
  // `error` is what was left of the microphone's block after `room` predicted the echo of that.
  void adapt(const EchoFilter& room, const dsp::Block& error);

 private:
  static constexpr std::size_t kTerms = 7;
  using Vector = std::array<double, kTerms>;
  using Matrix = std::array<Vector, kTerms>;

  struct Term {
    dsp::PreEmphasis emphasis;
    SpectrumHistory history{3};  // The early echo is enough to steer by.
  };

  static Vector solve(Matrix matrix, Vector right);

  std::array<Term, kTerms> terms_;
  Vector weights_{1};
  Matrix information_{};
};

}  // namespace wilco::capture
