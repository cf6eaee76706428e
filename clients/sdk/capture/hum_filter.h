#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "libs/dsp/audio.h"

namespace wilco::capture {

// Removes a DC offset, and mains hum of 50 or 60 Hz with its harmonics.
//
// Each harmonic is a line that is idle or locked. It locks when its amplitude and phase have been steady for
// four windows of 100 ms, which speech never is, and is dropped when it has faded. A locked line is
// synthesised and subtracted. Unlike a comb of notches, that neither colours speech nor makes the echo path
// ring, and a signal with no hum passes unchanged but for its offset.
class HumFilter {
 public:
  HumFilter();

  void process(dsp::Block& block);

 private:
  using Phasor = std::complex<double>;

  struct Line {
    int hz = 0;
    std::array<Phasor, 4> measured{};  // In the last windows, newest first.
    bool locked = false;
    int faded_windows = 0;
    // Phasors are against an oscillator of exactly `hz`, which starts afresh with each window.
    Phasor estimate;    // Of the hum now.
    Phasor applied;     // What is being subtracted. It glides to the estimate.
    Phasor subtracted;  // The mean of that over this window.
    double turn = 0;    // Radians a window: the mains are never exactly on frequency.
  };

  void remove_offset(dsp::Block& block);
  void subtract(Line& line, dsp::Block& block) const;
  void measure(const dsp::Block& block);
  void finish_window();
  bool may_lock(const Line& line) const;
  static void follow(Line& line);

  std::vector<Line> lines_;
  // Goertzel's recurrence for each line, side by side so that it runs in vectors.
  static constexpr std::size_t kMostLines = 36;
  std::array<double, kMostLines> gains_{};
  std::array<double, kMostLines> last_{};
  std::array<double, kMostLines> before_last_{};
  int block_in_window_ = 0;
  std::optional<float> offset_;
};

}  // namespace wilco::capture
