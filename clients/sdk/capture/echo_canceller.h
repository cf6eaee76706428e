#pragma once

#include "clients/sdk/capture/echo_path.h"
#include "clients/sdk/capture/echo_references.h"
#include "clients/sdk/capture/echo_suppressor.h"

namespace wilco::capture {

// Takes the speakers' sound out of the microphone's, with no delay. Each reference has its own path. The
// echoes that they predict are subtracted, and the suppressor deals with what is left. With no echo, as with
// a headset, the signal is left alone.
class EchoCanceller {
 public:
  explicit EchoCanceller(const EchoReferences& references);

  // `block` is at `position` of the captured tape, which now ends at `end`. Returns true if it held echo, and
  // no near voice.
  bool process(dsp::Block& block, dsp::Samples position, dsp::Samples end);
  // For a block from just before those that will be processed.
  void listen(dsp::Block block);

 private:
  std::span<EchoPath> paths_in_use(dsp::Samples end);
  bool cancel(std::span<EchoPath> paths, dsp::Block& block, dsp::Samples position);

  const dsp::Tape& game_;
  dsp::Samples game_end_ = 0;
  std::optional<dsp::Samples> game_advanced_at_;  // On the captured tape.
  std::array<EchoPath, 3> paths_;                 // The game's is last.

  dsp::FftFrame captured_{};
  float quietest_ = 0.003F;  // The background, roughly.
  dsp::PreEmphasis emphasis_;
  dsp::DeEmphasis de_emphasis_;
  EchoSuppressor suppressor_;
  float suspect_gain_ = 1;
};

}  // namespace wilco::capture
