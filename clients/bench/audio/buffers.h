#pragma once

// Jitter buffers in virtual time. Each is pulled every 10 ms, and given one talker's transmissions in turn.

#include "clients/bench/audio/delivery.h"

namespace wilco::bench {

using PlayFunction = std::vector<Playback> (*)(const std::vector<Delivery>& deliveries);

std::vector<Playback> play_wilco(const std::vector<Delivery>& deliveries);
std::vector<Playback> play_speexdsp(const std::vector<Delivery>& deliveries);
std::vector<Playback> play_fixed(const std::vector<Delivery>& deliveries);
// WebRTC's, in the program wilco-bench-neteq.
std::vector<Playback> play_neteq(const std::vector<Delivery>& deliveries);
// Throws, saying how to get it, unless that program has been built.
void require_neteq();

template <typename Buffer>
std::vector<Playback> play_in_turn(const std::vector<Delivery>& deliveries) {
  Buffer buffer;
  std::vector<Playback> playbacks;
  playbacks.reserve(deliveries.size());
  for (const Delivery& delivery : deliveries) playbacks.push_back(buffer.play(delivery));
  return playbacks;
}

}  // namespace wilco::bench
