#pragma once

#include <optional>

#include "libs/dsp/resampler.h"
#include "libs/dsp/tape.h"

namespace wilco::stations {

// A station's decoded audio, between its thread and the one that pulls. Neither waits for the other.
class StationBuffer {
 public:
  // The writer's side. A programme is begin(), write() at will, and go_on_air() once.
  void begin();
  void write(std::span<const float> stereo, int rate);
  void go_on_air() { start_ = begun_at_; }
  dsp::Samples written() const { return left_.end() - begun_at_; }
  dsp::Samples unplayed() const { return left_.end() - std::max(played_.load(), begun_at_); }

  // The reader's side. Where there is nothing to play, it leaves the samples alone.
  void read(std::span<float> left, std::span<float> right);

 private:
  static constexpr dsp::Samples kOffAir = -1;

  dsp::Tape left_;
  dsp::Tape right_;
  std::atomic<dsp::Samples> start_ = kOffAir;
  std::atomic<dsp::Samples> played_ = 0;

  dsp::Samples begun_at_ = 0;
  int rate_ = 0;
  std::optional<dsp::Resampler> resampler_;

  bool flowing_ = false;
};

}  // namespace wilco::stations
