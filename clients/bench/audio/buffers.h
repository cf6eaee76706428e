#pragma once

// Jitter buffers in virtual time. Each is pulled every 10 ms, and given one talker's transmissions in turn.

#include <memory>
#include <optional>

#include "clients/bench/audio/speech.h"

namespace wilco::bench {

// Times are samples since the transmission's first frame was sent.
struct Delivery {
  std::vector<ByteVector> frames;
  struct Arrival {
    dsp::Samples at = 0;
    std::size_t tick = 0;
  };
  std::vector<Arrival> arrivals;  // In order of time.
  dsp::Samples end_marker = 0;    // When the first copy comes.
  dsp::Samples first_pull = 0;
};

struct Playback {
  std::vector<std::optional<dsp::Samples>> played_at;  // By tick. Absent: never.
  dsp::Samples concealing = 0;
  Pcm pcm;
};

class Buffer {
 public:
  virtual ~Buffer() = default;
  virtual Playback play(const Delivery& delivery) = 0;
};

std::unique_ptr<Buffer> make_wilco_buffer();
std::unique_ptr<Buffer> make_speex_buffer();
std::unique_ptr<Buffer> make_fixed_buffer();

}  // namespace wilco::bench
