#pragma once

#include "clients/sdk/session/exchange.h"
#include "libs/dsp/downmix.h"
#include "libs/dsp/resampler.h"

namespace wilco::sdk {

// push_echo_reference(): the game's whole output, in any format, onto a tape for the echo canceller.
class EchoReferenceInput {
 public:
  EchoReferenceInput(Exchange& exchange, Format format)
      : exchange_(exchange), channels_(format.channels), resampler_(format.rate, dsp::kRate, 1) {}

  // It allocates. wilco::devices changes the format from its own thread, so a push may be running.
  void set_format(Format format) {
    dsp::Resampler resampler(format.rate, dsp::kRate, 1);
    while (busy_.test_and_set(std::memory_order_acquire)) {
    }
    std::swap(resampler_, resampler);
    channels_ = format.channels;
    busy_.clear(std::memory_order_release);
  }

  // It never waits: a block that meets a change of format is dropped.
  template <typename Sample>
  void push(std::span<const Sample> pcm) {
    if (busy_.test_and_set(std::memory_order_acquire)) return;
    while (pcm.size() >= channels_) {
      const auto mono = std::span(mono_).first(std::min(mono_.size(), pcm.size() / channels_));
      dsp::average_channels(pcm.first(mono.size() * channels_), channels_, mono);
      pcm = pcm.subspan(mono.size() * channels_);
      record(mono);
    }
    busy_.clear(std::memory_order_release);
  }

 private:
  void record(std::span<const float> mono) {
    if (dsp::rms(mono) > 0) exchange_.audible_blocks.fetch_add(1, std::memory_order_relaxed);
    while (!mono.empty()) {
      const auto [read, written] = resampler_.process(mono, resampled_);
      mono = mono.subspan(read);
      exchange_.game_output.write(std::span(resampled_).first(written));
    }
  }

  Exchange& exchange_;
  std::atomic_flag busy_;
  std::size_t channels_;
  dsp::Resampler resampler_;
  dsp::Block mono_{};
  dsp::Block resampled_{};
};

}  // namespace wilco::sdk
