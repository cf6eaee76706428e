#pragma once

#include "clients/sdk/mix/placing.h"
#include "libs/dsp/limiter.h"

namespace wilco::mix {

enum class Layer : std::uint8_t { kVoice, kMedia, kItem, kWorld, kUi };

struct MixSettings {
  float volume = 1;
  float ducking = 0.55F;
  bool mono = false;
  model::Vec3 right{1, 0, 0};  // Unit vector toward the listener's right ear.
};

struct MixRoute {
  Layer layer = Layer::kVoice;
  float gain = 1;
  std::optional<Place> place;
};

// Sums every source on one bus, and limits it. Each block is begin(), add() for each source, and finish().
// It never allocates.
class Mixer {
 public:
  static constexpr float kBusGain = 0.6F;
  static constexpr float kItemGain = 0.3F;

  // `frames` is 1 to dsp::kBlock.
  void begin(std::size_t frames, const MixSettings& settings);
  // `right` is empty for a mono source. The samples may be changed.
  void add(Fader& fader, const MixRoute& route, std::span<float> left, std::span<float> right = {});
  // Someone is on the air in this block, so music ducks.
  void mark_on_air() { on_air_ = true; }
  // False if no source was added, and the block is silence.
  bool finish();

  std::span<const float> left() const { return std::span(left_).first(frames_); }
  std::span<const float> right() const { return std::span(right_).first(frames_); }
  // What music is multiplied by now: 1, or less while the radio is on the air.
  float duck_gain() const { return duck_gain_; }
  float limiter_gain() const { return limiter_.gain(); }

 private:
  void follow_radio();

  MixSettings settings_;
  std::size_t frames_ = 0;
  dsp::Block left_{};
  dsp::Block right_{};
  bool has_sources_ = false;
  bool on_air_ = false;
  float duck_gain_ = 1;
  float previous_duck_gain_ = 1;
  dsp::Samples silent_for_ = 0;
  dsp::Limiter limiter_;
};

}  // namespace wilco::mix
