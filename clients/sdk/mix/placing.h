#pragma once

#include <optional>

#include "libs/dsp/audio.h"
#include "libs/model/position.h"

namespace wilco::mix {

// Where a source is, as the listener has it.
struct Place {
  model::Vec3 offset;  // Source minus listener, in metres.
  float distance = 0;  // Over its hearing radius: it is silent from 1 on.
};

struct StereoGain {
  float left = 0;
  float right = 0;
};

// 1 at the listener, falling smoothly to 0 at the hearing radius.
float distance_gain(float distance);

// Constant power. `right` is the unit vector toward the listener's right ear; zero puts all in the centre.
StereoGain pan(const model::Vec3& offset, const model::Vec3& right);

// Adds one source to a stereo sum, gliding to each new gain so that no change clicks.
class Fader {
 public:
  // For a mono source, `left` and `right` are the same samples.
  void add(std::span<const float> left, std::span<const float> right, StereoGain target,
           std::span<float> sum_left, std::span<float> sum_right);
  bool is_silent() const { return !gain_ || (gain_->left == 0 && gain_->right == 0); }

 private:
  std::optional<StereoGain> gain_;  // A source starts at its first target, to keep its attack.
};

}  // namespace wilco::mix
