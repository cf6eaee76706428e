#include "clients/sdk/session/audio_port.h"

#include "clients/sdk/link/observer.h"
#include "clients/sdk/session/checks.h"

namespace wilco::sdk {
namespace {

constexpr double kLoudestSoundGain = 4;

model::Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

Result<model::Vec3> right_ear(const Listener& listener, const Axes& axes) {
  const model::Vec3 side = cross(axes.forward, axes.up);
  const double handedness = side.x * axes.right.x + side.y * axes.right.y + side.z * axes.right.z;
  if (!std::isnormal(handedness))
    return bad_argument("the axes must be finite, and point three different ways");
  const model::Vec3 ear = cross(listener.facing.value_or(axes.forward), listener.up.value_or(axes.up));
  const double length = std::copysign(std::sqrt(ear.length_squared()), handedness);
  if (!std::isnormal(length)) return bad_argument("facing and up must be finite, and point different ways");
  return model::Vec3{ear.x / length, ear.y / length, ear.z / length};
}

Status check_play_options(const PlayOptions& options) {
  WILCO_TRY(check_range("the layer", static_cast<int>(options.layer), 0, static_cast<int>(Layer::kUi)));
  WILCO_TRY(check_range("gain", options.gain, 0, kLoudestSoundGain));
  WILCO_TRY(check_range("radius_m", options.radius_m, 0.01, 1e9));
  return check_finite("the position", options.position.value_or(Vec3{}));
}

}  // namespace

Status check_options(const ClientOptions& options) {
  WILCO_TRY(options.settings.validate());
  WILCO_TRY(check_format("input", options.input));
  WILCO_TRY(check_format("output", options.output));
  WILCO_TRY(check_range("max_talkers", options.max_talkers, 1, link::kMaxStreams));
  const auto right = right_ear({}, options.axes);
  return right.ok() ? Status{} : right.error();
}

AudioPort::AudioPort(const ClientOptions& options)
    : input_(std::in_place, exchange_, options.input),
      echo_reference_(exchange_, options.output),
      renderer_(exchange_, sounds_, options.output, options.max_talkers),
      input_format_(AlignedFormat{options.input}),
      output_format_(AlignedFormat{options.output}),
      axes_(options.axes) {
  std::ignore = set_listener({});
}

Status AudioPort::set_input_format(Format format) {
  WILCO_TRY(check_format("input", format));
  input_.emplace(exchange_, format);
  input_format_ = {format};
  return {};
}

Status AudioPort::set_output_format(Format format) {
  WILCO_TRY(check_format("output", format));
  renderer_.set_format(format);
  echo_reference_.set_format(format);
  output_format_ = {format};
  return {};
}

void AudioPort::apply(const Settings& settings) {
  scene_.mix.volume = settings.volume;
  scene_.mix.ducking = settings.ducking;
  scene_.mix.mono = settings.mono;
  scene_.depth = {settings.jitter_frames, settings.jitter_adaptive};
  scene_.layers = settings.layers;
  exchange_.scene.set(scene_);
  exchange_.capturing = settings.enabled && settings.transmit;
  exchange_.input_channel = settings.input_channel;
  sounds_.set_layers(settings.layers);
}

Status AudioPort::set_listener(const Listener& listener) {
  WILCO_TRY(check_finite("the listener's position", listener.position));
  const auto right = right_ear(listener, axes_);
  if (!right.ok()) return right.error();
  scene_.listener = to_model(listener.position);
  scene_.mix.right = *right;
  exchange_.scene.set(scene_);
  return {};
}

Result<SoundId> AudioPort::play(SoundTable::Content content, const PlayOptions& options, Time now) {
  const auto* source = std::get_if<std::shared_ptr<Source>>(&content);
  if (source != nullptr && *source == nullptr) return bad_argument("the source is null");
  WILCO_TRY(check_play_options(options));
  return sounds_.play(std::move(content), options, now);
}

Status AudioPort::set_position(SoundId sound, Vec3 position) {
  WILCO_TRY(check_finite("the position", position));
  sounds_.set_position(sound, position);
  return {};
}

Status AudioPort::set_gain(SoundId sound, float gain) {
  WILCO_TRY(check_range("gain", gain, 0, kLoudestSoundGain));
  sounds_.set_gain(sound, gain);
  return {};
}

void AudioPort::stop(SoundId sound) { sounds_.stop(sound); }

}  // namespace wilco::sdk
