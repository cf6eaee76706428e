#pragma once

#include <atomic>
#include <vector>

#include "libs/dsp/audio.h"

namespace wilco::dsp {

// The last seconds of a mono signal, by position. One thread writes and others read, and none ever waits:
// a reader with nothing to do can sleep, and pick up from any recent moment.
class Tape {
 public:
  static constexpr Samples kLength = 1 << 17;
  // How far behind end() it is safe to read while the writer runs.
  static constexpr Samples kReach = kLength - kRate / 2;

  void write(std::span<const float> pcm) {
    Samples position = end_.load(std::memory_order_relaxed);
    for (const float sample : pcm) samples_[position++ % kLength].store(sample, std::memory_order_relaxed);
    end_.store(position, std::memory_order_release);
  }

  Samples end() const { return end_.load(std::memory_order_acquire); }

  // What is not on the tape reads as silence.
  void read(Samples position, std::span<float> out) const {
    const Samples last = end();
    const Samples first = std::max<Samples>(0, last - kReach);
    for (float& sample : out) {
      const bool held = position >= first && position < last;
      sample = held ? samples_[position % kLength].load(std::memory_order_relaxed) : 0;
      ++position;
    }
  }

 private:
  std::vector<std::atomic<float>> samples_ = std::vector<std::atomic<float>>(kLength);
  std::atomic<Samples> end_ = 0;
};

}  // namespace wilco::dsp
