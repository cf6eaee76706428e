#pragma once

#include "clients/sdk/playout/decoder.h"
#include "clients/sdk/playout/packet_buffer.h"

namespace wilco::playout {

// Plays concealment where the next frame is missing, and merges it into the real audio that follows. It
// starts before it is known whether the frame is late or lost, so it keeps count of how much stood in for
// lost frames.
class Expand {
 public:
  // Concealment played since the last real audio that has not been put down to a lost frame.
  dsp::Samples waited() const { return waited_; }
  // Frames given up since the last real audio.
  Tick lost() const { return lost_; }

  // Fills the start of `out`, and returns how much.
  std::size_t generate(Decoder& decoder, std::span<float> out);
  // Gives up the next frame, and counts up to 20 ms of what has played as its stand-in.
  void count_lost();
  // Gives up the next frame with no stand-in, so what follows does not join what has played.
  void count_skipped();

  // Before decoding real audio: takes the concealment of frames that were only late back out of the decoder.
  void finish(Decoder& decoder);
  // After it: fades from the concealment into `pcm`, or into the next audio if that is empty.
  void merge(std::span<float> pcm);

 private:
  dsp::FramePcm pcm_{};
  dsp::Samples waited_ = 0;
  Tick lost_ = 0;
  bool skipped_ = false;
  bool needs_merge_ = false;  // Then pcm_ starts with what would have played next.
};

}  // namespace wilco::playout
