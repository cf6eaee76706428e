#pragma once

#include "clients/sdk/playout/delay_manager.h"

namespace wilco::playout {

// Where a transmission's playout stands when its decoded audio has run out.
struct PlayoutStatus {
  const PacketBuffer& packets;
  const DelayManager& delays;
  Depth depth;
  dsp::Samples now = 0;
  Tick next = 0;  // The first tick not yet dealt with.
  bool in_talkspurt = false;
  dsp::Samples waited = 0;  // As Expand gives these two.
  Tick lost = 0;
  Tick since_gap = 0;  // Frames played since the last concealment before this one.
  struct End {
    Tick tick = 0;
    dsp::Samples arrival = 0;
  };
  std::optional<End> end;
};

enum class Operation : std::uint8_t {
  kSilence,  // Between talkspurts, with nothing due.
  kStart,    // A talkspurt starts at `tick`.
  kStop,     // It stops, and `tick` is the next to look at.
  kNormal,   // Decode the next frame.
  kResume,   // Decode it, but leave out the part that concealment has stood in for.
  kRecover,  // Rebuild the next frame from the FEC in the one after.
  kWait,     // Conceal, without giving up on the next frame.
  kConceal,  // The next frame is lost: conceal its 20 ms.
  kSkip,     // It is lost, and its time is better spent on catching up.
  kDiscard,  // It has come, but too late to be worth playing.
  kEnd,      // The transmission is over, and the frames before `tick` are lost.
};

struct Decision {
  Operation operation;
  Tick tick = 0;
};

Decision decide(const PlayoutStatus& status);

// How much later than it should the next frame would play, or earlier if negative. Only delay that can be
// shed without an underrun counts.
dsp::Samples excess_delay(const PlayoutStatus& status);

}  // namespace wilco::playout
