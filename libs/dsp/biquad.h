#pragma once

#include <numbers>

#include "libs/dsp/audio.h"

namespace wilco::dsp {

// A second-order filter. Retuning keeps its state, so it can be done while it runs.
class Biquad {
 public:
  struct Coefficients {
    double b0 = 1, b1 = 0, b2 = 0, a1 = 0, a2 = 0;
  };

  // Butterworth, by the bilinear transform.
  static Coefficients low_pass(double hz) {
    const double k = std::tan(std::numbers::pi * hz / kRate);
    return butterworth(k, k * k, 2 * k * k);
  }
  static Coefficients high_pass(double hz) {
    return butterworth(std::tan(std::numbers::pi * hz / kRate), 1, -2);
  }

  void tune(const Coefficients& coefficients) { c_ = coefficients; }

  void process(std::span<float> pcm) {
    for (float& sample : pcm) {
      const double in = sample;
      const double out = c_.b0 * in + z1_;
      z1_ = c_.b1 * in + z2_ - c_.a1 * out;
      z2_ = c_.b2 * in - c_.a2 * out;
      sample = static_cast<float>(out);
    }
    if (std::abs(z1_) + std::abs(z2_) < 1e-12) z1_ = z2_ = 0;  // Denormal numbers are slow.
  }

 private:
  static Coefficients butterworth(double k, double outer, double middle) {
    const double scale = 1 / (1 + std::numbers::sqrt2 * k + k * k);
    return {outer * scale, middle * scale, outer * scale, 2 * (k * k - 1) * scale,
            (1 - std::numbers::sqrt2 * k + k * k) * scale};
  }

  Coefficients c_;
  double z1_ = 0;
  double z2_ = 0;
};

}  // namespace wilco::dsp
