#pragma once

#include <memory>

#include "libs/dsp/audio.h"
#include "libs/model/limits.h"

struct OpusEncoder;

namespace wilco::capture {

struct EncoderSettings {
  int bitrate = 24'000;
  bool vbr = true;
  bool music = false;
};

class Encoder {
 public:
  // A sample comes out of the decoder this much later, so speech must be followed by as much silence.
  static constexpr int kLookahead = 312;

  Encoder();

  void configure(const EncoderSettings& settings) { settings_ = settings; }
  // Forgets all earlier audio.
  void reset();
  // The bytes last until the next call. With any loss, they carry FEC for the frame before.
  Bytes encode(std::span<const float, dsp::kFrame> pcm, int loss_percent);

 private:
  std::unique_ptr<OpusEncoder, void (*)(OpusEncoder*)> opus_;
  EncoderSettings settings_;
  std::array<std::uint8_t, model::kMaxFrameBytes> packet_{};
};

}  // namespace wilco::capture
