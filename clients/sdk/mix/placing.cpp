#include "clients/sdk/mix/placing.h"

namespace wilco::mix {
namespace {

constexpr dsp::Samples kFaderTime = dsp::milliseconds(30);
constexpr double kHeadRadius = 0.5;  // Inside it sources drift to the centre, instead of flipping sides.

float approach(float gain, float target, float share) {
  return std::abs(target - gain) < 1e-4F ? target : gain + (target - gain) * share;
}

void add_ramped(std::span<const float> in, float from, float to, std::span<float> sum) {
  if (from == 0 && to == 0) return;
  const int count = static_cast<int>(in.size());
  const float step = (to - from) / static_cast<float>(count);
  for (int i = 0; i < count; ++i) sum[i] += in[i] * (from + step * static_cast<float>(i + 1));
}

}  // namespace

float distance_gain(float distance) {
  const float nearness = distance < 1 ? 1 - std::max(distance, 0.0F) : 0;
  return nearness * nearness;
}

StereoGain pan(const model::Vec3& offset, const model::Vec3& right) {
  const double across = offset.x * right.x + offset.y * right.y + offset.z * right.z;
  const double length = std::max(std::sqrt(offset.length_squared()), kHeadRadius);
  const float side = dsp::to_unit(static_cast<float>(across / length));
  return {std::sqrt((1 - side) / 2), std::sqrt((1 + side) / 2)};
}

void Fader::add(std::span<const float> left, std::span<const float> right, StereoGain target,
                std::span<float> sum_left, std::span<float> sum_right) {
  const StereoGain from = gain_.value_or(target);
  const float share = dsp::glide(left.size(), kFaderTime);
  gain_ = {approach(from.left, target.left, share), approach(from.right, target.right, share)};
  add_ramped(left, from.left, gain_->left, sum_left);
  add_ramped(right, from.right, gain_->right, sum_right);
}

}  // namespace wilco::mix
