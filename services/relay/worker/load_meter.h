#pragma once

#include <atomic>

#include "libs/loop/handles.h"

namespace wilco::relay {

// How busy a loop is, and whether it still turns. Any thread may read it.
class LoadMeter {
 public:
  explicit LoadMeter(loop::Loop& loop);

  // From the loop's thread: a pause that libuv does not know of.
  void add_idle(Duration pause) { idle_ -= pause; }

  float busy() const { return busy_.load(std::memory_order_relaxed); }
  bool is_full() const;
  bool is_stalled() const;

 private:
  void sample();

  loop::Loop& loop_;
  std::atomic<float> busy_{0};
  std::atomic<Time> sampled_at_;
  Duration idle_{};  // libuv's total at the last sample, less the pauses since.
  loop::Timer timer_;
};

}  // namespace wilco::relay
