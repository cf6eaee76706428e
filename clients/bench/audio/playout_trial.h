#pragma once

#include <map>

#include "clients/bench/audio/buffers.h"
#include "clients/bench/audio/links.h"
#include "clients/bench/audio/pesq.h"

namespace wilco::bench {

struct PlayoutScore {
  double delay_ms = 0;   // Mean, from send to play, of the frames that played.
  double lost = 0;       // The share of frames that never played.
  double concealed = 0;  // Time spent concealing or stalled, over the length of the speech.
  std::optional<double> pesq;
};

// The same speech, for sending over any link of up to `frames`.
class PlayoutTrial {
 public:
  PlayoutTrial(const std::vector<Pcm>& speech, std::size_t frames, std::uint32_t seed,
               std::size_t longest_call)
      : transmissions_(cut_transmissions(speech, frames, seed, longest_call)), seed_(seed) {}

  // With `fec`, the sender is told of the link's loss.
  std::vector<Delivery> send(const LinkTrace& link, bool fec);
  PlayoutScore score(std::vector<Playback> playbacks, const std::optional<Pesq>& pesq) const;

 private:
  using Frames = std::vector<ByteVector>;
  const std::vector<Frames>& encoded(int loss_percent);

  std::vector<Pcm> transmissions_;
  std::uint32_t seed_;
  std::map<int, std::vector<Frames>> encoded_;
};

}  // namespace wilco::bench
