#pragma once

#include <memory>

#include "clients/sdk/capture/echo_finder.h"
#include "libs/dsp/biquad.h"

struct SpeexEchoState_;

namespace wilco::capture {

// Takes the speakers' sound out of the microphone's, with no delay. speexdsp's adaptive filter does the
// cancelling, but only copes with a reference that is aligned and on the microphone's clock: this supplies
// one. Until an echo is found, as with headphones, the signal is left alone.
class EchoCanceller {
 public:
  explicit EchoCanceller(const dsp::Tape& played);

  // `block` is at `position` of the captured tape, which now ends at `end`.
  void process(dsp::Block& block, dsp::Samples position, dsp::Samples end);

 private:
  void align(dsp::Samples found);
  dsp::Block read_reference(dsp::Samples position) const;
  void cancel(dsp::Block& block, const dsp::Block& reference);
  void follow_drift(const dsp::Block& echo, const dsp::Block& rest);
  void suppress(const dsp::Block& echo, dsp::Block& rest);

  const dsp::Tape& played_;
  EchoFinder finder_;
  std::unique_ptr<SpeexEchoState_, void (*)(SpeexEchoState_*)> filter_;
  dsp::Biquad notch_;

  double offset_ = 0;  // Of the reference on the played tape, from the block on the captured one.
  double drift_ = 0;   // How much it grows with each sample.
  dsp::Samples last_position_ = 0;
  int futile_blocks_ = 0;
  int trusted_blocks_ = 0;  // While the filter is working, it knows the alignment better than the finder.

  float echo_power_ = 0;
  float gain_ = 1;
  int near_talk_blocks_ = 0;
};

}  // namespace wilco::capture
