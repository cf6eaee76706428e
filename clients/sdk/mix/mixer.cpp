#include "clients/sdk/mix/mixer.h"

namespace wilco::mix {
namespace {

constexpr dsp::Samples kDuckDown = dsp::milliseconds(70);
constexpr dsp::Samples kDuckUp = dsp::milliseconds(220);
constexpr dsp::Samples kLimiterMemory = dsp::milliseconds(250);

}  // namespace

void Mixer::begin(std::size_t frames, const MixSettings& settings) {
  settings_ = settings;
  frames_ = frames;
  if (has_sources_) {
    left_.fill(0);
    right_.fill(0);
  }
  has_sources_ = false;
  follow_radio();
}

void Mixer::follow_radio() {
  const float target = on_air_ ? 1 - settings_.ducking : 1;
  on_air_ = false;
  previous_duck_gain_ = duck_gain_;
  if (std::abs(target - duck_gain_) < 1e-3F) {
    duck_gain_ = target;
  } else {
    duck_gain_ += (target - duck_gain_) * dsp::glide(frames_, target < duck_gain_ ? kDuckDown : kDuckUp);
  }
}

void Mixer::add(Fader& fader, const MixRoute& route, std::span<float> left, std::span<float> right) {
  has_sources_ = true;
  if (!right.empty() && (route.place || settings_.mono)) {
    for (std::size_t i = 0; i < left.size(); ++i) left[i] = (left[i] + right[i]) / 2;
    right = {};
  }
  if (route.layer == Layer::kMedia) {
    dsp::ramp(left, previous_duck_gain_, duck_gain_);
    if (!right.empty()) dsp::ramp(right, previous_duck_gain_, duck_gain_);
  }
  float gain = route.gain * settings_.volume * kBusGain * (route.layer == Layer::kItem ? kItemGain : 1);
  StereoGain sides{1, 1};
  if (route.place) {
    gain *= distance_gain(route.place->distance);
    sides = pan(route.place->offset, settings_.mono ? model::Vec3{} : settings_.right);
  }
  fader.add(left, right.empty() ? left : right, {sides.left * gain, sides.right * gain}, left_, right_);
}

bool Mixer::finish() {
  silent_for_ = has_sources_ ? 0 : silent_for_ + static_cast<dsp::Samples>(frames_);
  if (silent_for_ > kLimiterMemory) {
    limiter_.rest();
  } else {
    limiter_.process(std::span(left_).first(frames_), std::span(right_).first(frames_));
  }
  return has_sources_;
}

}  // namespace wilco::mix
