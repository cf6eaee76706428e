#pragma once

#include "clients/sdk/session/exchange.h"
#include "libs/dsp/downmix.h"
#include "libs/dsp/resampler.h"

namespace wilco::sdk {

// push(): any format onto the captured tape. Only the constructor allocates.
class MicrophoneInput {
 public:
  MicrophoneInput(Exchange& exchange, Format format)
      : exchange_(exchange),
        channels_(format.channels),
        downmix_(format.channels),
        resampler_(format.rate, dsp::kRate, 1) {
    exchange_.capture_delay = resampler_.delay();
  }

  template <typename Sample>
  void push(std::span<const Sample> pcm) {
    if (!exchange_.capturing.load(std::memory_order_relaxed)) return;
    const std::size_t chosen = exchange_.input_channel.load(std::memory_order_relaxed);
    if (chosen > channels_) {  // As with no microphone: another channel may carry anything.
      exchange_.mic_level.store(0, std::memory_order_relaxed);
      return;
    }
    downmix_.select(static_cast<int>(chosen));
    while (pcm.size() >= channels_) {
      const auto mono = std::span(mono_).first(std::min(mono_.size(), pcm.size() / channels_));
      downmix_.process(pcm.first(mono.size() * channels_), mono);
      pcm = pcm.subspan(mono.size() * channels_);
      record(mono);
    }
  }

 private:
  void record(std::span<const float> mono) {
    while (!mono.empty()) {
      const auto [read, written] = resampler_.process(mono, resampled_);
      mono = mono.subspan(read);
      const auto fresh = std::span(resampled_).first(written);
      exchange_.captured.write(fresh);
      level_ = std::max({dsp::rms(fresh), level_ * (1 - dsp::glide(written, dsp::milliseconds(80))), 1e-9F});
    }
    exchange_.mic_level.store(level_, std::memory_order_relaxed);
  }

  Exchange& exchange_;
  std::size_t channels_;
  dsp::Downmix downmix_;
  dsp::Resampler resampler_;
  dsp::Block mono_{};
  std::array<float, 8 * dsp::kBlock> resampled_{};
  float level_ = 0;
};

}  // namespace wilco::sdk
