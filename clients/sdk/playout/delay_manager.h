#pragma once

#include <optional>

#include "clients/sdk/playout/packet_buffer.h"

namespace wilco::playout {

struct Depth {
  int frames = 3;  // Until the link is known, or for good if not adaptive.
  bool adaptive = true;
};

// Estimates the delay to play one talker at, and outlives their transmissions.
//
// A frame's transit is its arrival less its tick's time. The two clocks are unrelated, and ticks restart with
// each transmission, so only differences within one transmission mean anything. The base is the transit of
// the quickest recent frames, and the depth is how much later than that to play. For each half second of
// speech it keeps the worst lateness, and picks the depth at which a call would have cost least, counting the
// damage of an underrun as so much delay. So it covers jitter that keeps coming, and ignores a rare stall
// that no affordable depth would hide.
class DelayManager {
 public:
  static constexpr dsp::Samples kMaxDepth = dsp::milliseconds(400);

  // A new transmission begins.
  void restart();
  // The talker has paused, so this is a free moment to start trusting what has been learned.
  void on_pause();
  // Returns whether this frame showed that the link is better than was thought.
  bool on_frame(Tick tick, dsp::Samples arrival, bool resumes, bool has_fec);

  // This and target() need one frame since restart().
  dsp::Samples base() const { return base_; }
  dsp::Samples depth(Depth setting) const;
  // The transit to play at.
  dsp::Samples target(Depth setting) const { return base_ + depth(setting); }
  // How long after a later frame a missing one may still come.
  dsp::Samples reorder_wait() const { return reorder_memory_ > 0 ? reorder_wait_ : 0; }

 private:
  static constexpr std::size_t kBaseFrames = 100;
  static constexpr std::size_t kIntervals = 64;

  struct Interval {
    dsp::Samples peak = 0;  // The worst lateness.
    int recoverable = 0;    // Lost frames whose FEC came.
  };

  void note_reordering(dsp::Samples lateness);
  void update_base(dsp::Samples transit);
  bool close_interval();
  bool has_improved() const;
  dsp::Samples cheapest_depth() const;

  // Of this transmission.
  std::array<dsp::Samples, kBaseFrames> transits_{};
  std::size_t frames_ = 0;
  Tick newest_ = -1;
  dsp::Samples newest_transit_ = 0;
  dsp::Samples base_ = 0;

  // The interval in progress. Its peak stays a transit until it closes, when the base is better known.
  std::optional<dsp::Samples> peak_transit_;
  int recoverable_ = 0;
  int interval_frames_ = 0;

  std::array<Interval, kIntervals> history_{};  // Newest first.
  std::size_t intervals_ = 0;
  dsp::Samples depth_ = 0;
  std::size_t frames_ever_ = 0;
  bool known_ = false;

  dsp::Samples reorder_wait_ = 0;
  std::size_t reorder_memory_ = 0;  // In frames still to go.
};

}  // namespace wilco::playout
