#pragma once

#include "libs/dsp/audio.h"

namespace wilco::playout {

struct Depth {
  int frames = 3;  // Until the link is known, or for good if not adaptive.
  bool adaptive = true;
};

// Learns how late one talker's frames come, and outlives their transmissions.
//
// A frame's transit is its arrival less its tick's time. The two clocks are unrelated, and ticks restart with
// each transmission, so only differences within one transmission mean anything.
class DelayEstimator {
 public:
  static constexpr dsp::Samples kMaxDepth = dsp::milliseconds(240);

  // Transits from here on have a new origin.
  void restart();
  // The talker has paused, so this is a free moment to start trusting what has been learned.
  void on_pause();
  void add(dsp::Samples transit);
  // Takes back this transmission's latest, which said more about the sender than about the link.
  void forget_last();
  // A frame came `lateness` after the next one was due.
  void add_reordering(dsp::Samples lateness);

  // The transit of the quickest recent frames. This and target() need one add() since restart().
  dsp::Samples floor() const { return floor_; }
  // The transit to play at.
  dsp::Samples target(Depth depth) const;
  // How long after a later frame a missing one may still come.
  dsp::Samples reorder_wait() const { return reorder_memory_ > 0 ? reorder_wait_ : 0; }

 private:
  static constexpr std::size_t kWindow = 1000;

  dsp::Samples& recent(std::size_t age) { return history_[(next_ + kWindow - 1 - age) % kWindow]; }
  void find_floor();
  void find_depth();

  // The newest `current_` are transits; older ones are relative to the floor of their time.
  std::array<dsp::Samples, kWindow> history_{};
  std::size_t next_ = 0;
  std::size_t count_ = 0;
  std::size_t current_ = 0;
  dsp::Samples floor_ = 0;
  dsp::Samples depth_ = 0;
  bool known_ = false;
  dsp::Samples spike_depth_ = 0;
  dsp::Samples reorder_wait_ = 0;
  std::size_t reorderings_ = 0;
  std::size_t reorder_memory_ = 0;  // Both in frames still to go.
  std::size_t stall_memory_ = 0;
};

}  // namespace wilco::playout
