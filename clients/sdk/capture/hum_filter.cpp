#include "clients/sdk/capture/hum_filter.h"

#include <numbers>
#include <numeric>
#include <utility>

namespace wilco::capture {
namespace {

constexpr int kHumWindowBlocks = 10;  // Whole cycles of every line, so that none leaks into another.
constexpr int kHumWindow = kHumWindowBlocks * dsp::kBlock;
constexpr int kHighestHumHz = 1000;
// The first three harmonics. A higher tone by itself may be music, so it counts only beside one of these.
constexpr int kHighestBaseHz = 180;
constexpr double kFaintestHum = 1e-4;
constexpr double kMainsTolerance = 0.01;
constexpr double kMostUnsteadiness = 0.15;
// Speech that falls on a line can move it by no more than this share in a window.
constexpr double kLargestHumCorrection = 0.15;
constexpr float kOffsetRate = 2 * std::numbers::pi_v<float> * 15 / dsp::kRate;

double radians_per_sample(int hz) { return 2 * std::numbers::pi * hz / dsp::kRate; }

// Whether `next` is where the two phasors before it were heading.
bool continues(std::complex<double> next, std::complex<double> last, std::complex<double> before) {
  return std::abs(next * before - last * last) < kMostUnsteadiness * std::norm(last) &&
         std::abs(std::abs(next) - std::abs(last)) < kMostUnsteadiness * std::abs(last);
}

}  // namespace

HumFilter::HumFilter() {
  for (int hz = 50; hz <= kHighestHumHz; hz += 10) {
    if (hz % 50 != 0 && hz % 60 != 0) continue;
    gains_.at(lines_.size()) = 2 * std::cos(radians_per_sample(hz));
    lines_.push_back({.hz = hz});
  }
}

void HumFilter::process(dsp::Block& block) {
  if (std::ranges::all_of(block, [](float sample) { return sample == 0; })) {
    // A muted device has neither offset nor hum, and subtracting them would put both in.
    if (offset_) *this = {};
    return;
  }
  remove_offset(block);
  for (Line& line : lines_) {
    if (line.locked || line.applied != 0.0) subtract(line, block);
  }
  measure(block);
  if (++block_in_window_ == kHumWindowBlocks) finish_window();
}

void HumFilter::remove_offset(dsp::Block& block) {
  // Starting from the first block's mean, and not from 0, avoids a thump.
  float offset = offset_ ? *offset_ : std::reduce(block.begin(), block.end()) / dsp::kBlock;
  for (float& sample : block) {
    sample -= offset;
    offset += kOffsetRate * sample;
  }
  offset_ = offset;
}

void HumFilter::subtract(Line& line, dsp::Block& block) const {
  line.estimate *= std::polar(1.0, line.turn / kHumWindowBlocks);
  const double step = radians_per_sample(line.hz);
  const Phasor start = std::polar(1.0, step * block_in_window_ * dsp::kBlock);
  const Phasor change = (line.estimate - line.applied) / double{dsp::kBlock};
  // Two sinusoids by their recurrence: one as it stands, and one that is ramped in to reach the estimate.
  const Phasor back = std::polar(1.0, -step);
  std::array<double, 2> now{(line.applied * start).real(), (change * start).real()};
  std::array<double, 2> before{(line.applied * start * back).real(), (change * start * back).real()};
  const double gain = 2 * back.real();
  for (double i = 0; float& sample : block) {
    sample -= static_cast<float>(now[0] + i++ * now[1]);
    before = std::exchange(now, {gain * now[0] - before[0], gain * now[1] - before[1]});
  }
  line.subtracted += (line.applied + line.estimate) / (2.0 * kHumWindowBlocks);
  line.applied = line.estimate;
}

void HumFilter::measure(const dsp::Block& block) {
  // Two samples a step, after which the two states are back in their places.
  for (std::size_t i = 0; i < block.size(); i += 2) {
    const double first = block[i];
    const double second = block[i + 1];
    for (std::size_t k = 0; k < kMostLines; ++k) {
      before_last_[k] = first + gains_[k] * last_[k] - before_last_[k];
      last_[k] = second + gains_[k] * before_last_[k] - last_[k];
    }
  }
}

// What is left is measured, and what was subtracted is added back, so a strong line stops leaking into its
// neighbours once it is locked.
void HumFilter::finish_window() {
  for (std::size_t k = 0; k < lines_.size(); ++k) {
    Line& line = lines_[k];
    const Phasor left = std::polar(1.0, radians_per_sample(line.hz)) * last_[k] - before_last_[k];
    std::shift_right(line.measured.begin(), line.measured.end(), 1);
    line.measured[0] = left * (2.0 / kHumWindow) + line.subtracted;
    if (may_lock(line)) {
      line.locked = true;
      line.faded_windows = 0;
      line.turn = std::arg(line.measured[0] * std::conj(line.measured[1]) +
                           line.measured[1] * std::conj(line.measured[2]) +
                           line.measured[2] * std::conj(line.measured[3]));
      line.estimate = line.measured[0] * std::polar(1.0, line.turn / 2);
    } else if (line.locked) {
      follow(line);
    }
    line.subtracted = 0;
  }
  last_.fill(0);
  before_last_.fill(0);
  block_in_window_ = 0;
}

bool HumFilter::may_lock(const Line& line) const {
  const auto& [newest, second, third, oldest] = line.measured;
  const double most_turn = kMainsTolerance * radians_per_sample(line.hz) * kHumWindow;
  if (std::abs(newest) < kFaintestHum || std::abs(std::arg(newest * std::conj(second))) > most_turn ||
      !continues(newest, second, third) || !continues(second, third, oldest)) {
    return false;
  }
  const auto is_its_base = [&](const Line& base) {
    const int mains_hz = base.hz % 50 == 0 ? 50 : 60;
    // A base far fainter than the line is only the line's own leakage.
    return base.locked && base.hz <= kHighestBaseHz && line.hz % mains_hz == 0 &&
           std::abs(base.estimate) > 0.1 * std::abs(newest);
  };
  return line.hz <= kHighestBaseHz || std::ranges::any_of(lines_, is_its_base);
}

// A phase-locked loop.
void HumFilter::follow(Line& line) {
  const double size = std::abs(line.estimate);
  line.faded_windows = std::abs(line.measured[0]) < 0.5 * size ? line.faded_windows + 1 : 0;
  if (line.faded_windows == 2 || size < kFaintestHum / 2) {
    line.locked = false;
    line.estimate = 0;
    return;
  }
  const Phasor error = (line.measured[0] - line.subtracted) / line.estimate;
  const Phasor correction = error * std::min(1.0, kLargestHumCorrection / (std::abs(error) + 1e-12));
  line.estimate *= std::exp(0.4 * correction);
  line.turn += 0.05 * correction.imag();
}

}  // namespace wilco::capture
