#pragma once

#include <memory>
#include <string_view>

#include "libs/dsp/audio.h"

namespace wilco::capture {

// RNNoise, or speexdsp's suppressor in a build without it.
class Denoiser {
 public:
  Denoiser();

  static std::string_view name();
  static dsp::Samples delay();

  void process(dsp::Block& block);
  // What the block that last came out was when it went in.
  const dsp::Block& input_of_last() const;
  // At first it lets all noise through.
  bool is_learning() const { return blocks_to_learn_ > 0; }
  // The next block does not follow the last, so what is still inside must not come out.
  void restart();

 private:
  std::unique_ptr<void, void (*)(void*)> state_;
  std::array<dsp::Block, 3> inputs_{};  // Newest first.
  int blocks_to_learn_;
};

}  // namespace wilco::capture
