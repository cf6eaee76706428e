#pragma once

#include <memory>
#include <string_view>

#include "clients/sdk/capture/wiener_filter.h"

namespace wilco::capture {

// The noise filter: ReNameNoise, a fork of RNNoise, or speexdsp's suppressor in a build without it.
class Denoiser {
 public:
  Denoiser();

  static std::string_view name();
  static constexpr dsp::Samples delay() { return dsp::kBlock; }

  // Both filters take a sustained note for noise, so at least `share_to_keep` of the power is left in.
  void process(dsp::Block& block, float share_to_keep = 0);
  // The next block does not follow the last, so what is still inside must not come out.
  void restart();

 private:
  std::unique_ptr<void, void (*)(void*)> state_;
  WienerFilter wiener_;
  dsp::Block last_input_{};
  float dry_share_;
};

}  // namespace wilco::capture
