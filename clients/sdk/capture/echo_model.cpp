#include "clients/sdk/capture/echo_model.h"

#include <numbers>

namespace wilco::capture {
namespace {

// The reference runs this far ahead of the strongest arrival, so that the filter sees what comes before it.
constexpr dsp::Samples kReferenceLead = dsp::milliseconds(5);
constexpr int kInterpolationTaps = 16;

constexpr float kMainVolatility = 2e-4F;
constexpr float kShadowVolatility = 0.02F;
// Of the shadow's error power over the main filter's. Fitting a near voice can win it a little, but not 3 dB.
constexpr float kShadowAhead = 0.5F;
constexpr float kShadowAstray = 2;
constexpr float kComparisonMemory = 0.85F;
constexpr float kDoubtMargin = 2;
constexpr float kMostPowerGain = 500;
// A filter in doubt fits a near voice, which gives cause for more doubt. This limit breaks that circle.
constexpr float kMostCouplingRise = 3;
constexpr double kCouplingMemory = 0.99;

constexpr double kMostDrift = 1e-3;
constexpr double kDriftPhaseGain = 0.3;
constexpr double kDriftRateGain = 0.006;

}  // namespace

EchoModel::EchoModel(const dsp::Tape& reference)
    : reference_(reference), main_(kMainVolatility), shadow_(kShadowVolatility) {}

dsp::Samples EchoModel::offset() const { return std::llround(offset_) - lead_; }

void EchoModel::align(dsp::Samples offset, dsp::Samples delay) {
  lead_ = std::clamp<dsp::Samples>(delay - kInterpolationTaps / 2, 0, kReferenceLead);
  offset_ = static_cast<double>(offset + lead_);
  next_position_.reset();
  cross_moment_ = played_moment_ = 0;
}

const dsp::Block& EchoModel::predict(dsp::Samples position) {
  offset_ += drift_ * static_cast<double>(position - next_position_.value_or(position) + dsp::kBlock);
  if (position != next_position_) {
    for (dsp::Samples back = EchoFilter::kPartitions + 1; back > 0; --back) {
      take_reference(position - back * dsp::kBlock);
    }
  }
  next_position_ = position + dsp::kBlock;
  take_reference(position);
  echo_ = is_sounding() ? main_.predict(played_) : dsp::Block{};
  return echo_;
}

// Between samples, by a windowed sinc. Drift within one block is too small to matter.
dsp::Block EchoModel::read_reference(dsp::Samples position) const {
  constexpr int kBefore = kInterpolationTaps / 2 - 1;
  const double whole = std::floor(offset_);
  std::array<float, dsp::kBlock + kInterpolationTaps> played;
  reference_.read(position + static_cast<dsp::Samples>(whole) - kBefore, played);
  dsp::Block block{};
  if (dsp::rms(played) < 1e-6F) return block;
  for (int tap = 0; tap < kInterpolationTaps; ++tap) {
    const double x = std::numbers::pi * (tap - kBefore - (offset_ - whole));
    const double window = 0.5 + 0.5 * std::cos(2 * x / kInterpolationTaps);
    const auto weight = static_cast<float>(std::abs(x) < 1e-9 ? 1 : window * std::sin(x) / x);
    for (std::size_t i = 0; i < block.size(); ++i) block[i] += weight * played[i + tap];
  }
  return block;
}

void EchoModel::take_reference(dsp::Samples position) {
  const dsp::Block reference = read_reference(position);
  silent_blocks_ = dsp::rms(reference) > 0 ? 0 : silent_blocks_ + 1;
  if (silent_blocks_ > EchoFilter::kPartitions + 2) return;  // The history holds only silence.
  const dsp::Block played = speaker_.play(reference);
  played_.push(played);
  played_power_ = std::max(dsp::dot(played, played), 0.7F * played_power_);
}

void EchoModel::add_misadjustment(dsp::PowerSpectrum& power) const {
  if (is_sounding()) main_.add_misadjustment(played_, power);
}

void EchoModel::doubt(float captured_power) {
  if (!is_sounding()) return;
  const float heard = std::max(captured_power, dsp::dot(echo_, echo_));
  const float now = heard / (played_power_ + 1e-9F);
  const double usual = played_moment_ > 0 ? cross_moment_ / played_moment_ : now;
  const float power_gain =
      kDoubtMargin * std::min({now, kMostCouplingRise * static_cast<float>(usual), kMostPowerGain});
  main_.doubt(power_gain);
  shadow_.doubt(power_gain);
}

void EchoModel::adapt(const dsp::Block& error, float captured_power) {
  if (!is_sounding()) return;
  dsp::Block shadow_error = shadow_.predict(played_);
  for (std::size_t i = 0; i < error.size(); ++i) shadow_error[i] = error[i] + echo_[i] - shadow_error[i];
  const bool success = dsp::dot(error, error) < 0.1F * dsp::dot(echo_, echo_);
  blocks_since_success_ = success ? 0 : count_up(blocks_since_success_);
  cross_moment_ = kCouplingMemory * cross_moment_ + double{played_power_} * captured_power;
  played_moment_ = kCouplingMemory * played_moment_ + double{played_power_} * played_power_;
  vanished_blocks_ = captured_power + 1e-7F < 0.1F * dsp::dot(echo_, echo_) ? vanished_blocks_ + 1 : 0;

  if (dsp::dot(error, error) < dsp::dot(echo_, echo_)) speaker_.adapt(main_, error);
  follow_drift(error);
  main_.adapt(played_, error);
  shadow_.adapt(played_, shadow_error);
  compare_filters(error, shadow_error);
}

void EchoModel::compare_filters(const dsp::Block& error, const dsp::Block& shadow_error) {
  main_error_ = kComparisonMemory * main_error_ + dsp::dot(error, error) + 1e-12F;
  shadow_error_ = kComparisonMemory * shadow_error_ + dsp::dot(shadow_error, shadow_error) + 1e-12F;
  if (shadow_error_ < kShadowAhead * main_error_) {
    main_.copy_response(shadow_);
    main_.copy_uncertainty(shadow_);
    main_error_ = shadow_error_;
  } else if (shadow_error_ > kShadowAstray * main_error_) {
    shadow_.copy_response(main_);
    shadow_error_ = main_error_;
  }
}

// If the real echo is earlier than the predicted one, the error looks like the prediction's slope. That
// steers the reference's phase and rate, as in a phase-locked loop.
void EchoModel::follow_drift(const dsp::Block& error) {
  dsp::Block slope{};
  for (std::size_t i = 1; i + 1 < slope.size(); ++i) slope[i] = (echo_[i + 1] - echo_[i - 1]) / 2;
  const float slope_power = dsp::dot(slope, slope);
  if (slope_power < 1e-8F) return;
  const double early_by = dsp::dot(slope, error) / (slope_power + dsp::dot(error, error));
  offset_ += kDriftPhaseGain * early_by;
  drift_ = std::clamp(drift_ + kDriftRateGain * early_by / dsp::kBlock, -kMostDrift, kMostDrift);
}

}  // namespace wilco::capture
