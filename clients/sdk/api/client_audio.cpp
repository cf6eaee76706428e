// Client: PCM in and out, and the game's own sounds.

#include "clients/sdk/api/checks.h"
#include "clients/sdk/api/client_impl.h"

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

void Client::push(std::span<const float> pcm) noexcept { impl_->intake->push(pcm); }
void Client::push(std::span<const std::int16_t> pcm) noexcept { impl_->intake->push(pcm); }
void Client::pull(std::span<float> pcm, TalkerSink* talkers) noexcept { impl_->renderer.pull(pcm, talkers); }
void Client::pull(std::span<std::int16_t> pcm, TalkerSink* talkers) noexcept {
  impl_->renderer.pull(pcm, talkers);
}
float Client::music_gain() const noexcept { return impl_->exchange.music_gain; }
Format Client::input_format() const noexcept { return impl_->input_format.load(); }
Format Client::output_format() const noexcept { return impl_->output_format.load(); }

Status Client::set_input_format(Format format) {
  WILCO_TRY(check_format("input", format));
  impl_->intake.emplace(impl_->exchange, format);
  impl_->input_format = {format};
  return {};
}

Status Client::set_output_format(Format format) {
  WILCO_TRY(check_format("output", format));
  impl_->renderer.set_format(format);
  impl_->output_format = {format};
  return {};
}

Status Client::set_listener(const Listener& listener) {
  WILCO_TRY(check_finite("the listener's position", listener.position));
  const auto right = right_ear(listener, impl_->axes);
  if (!right.ok()) return right.error();
  const std::scoped_lock lock(impl_->mutex);
  impl_->scene.listener = to_model(listener.position);
  impl_->scene.mix.right = *right;
  impl_->exchange.scene.set(impl_->scene);
  return {};
}

Result<SoundId> Client::play(const Sound& sound, const PlayOptions& options) {
  WILCO_TRY(check_play_options(options));
  const std::scoped_lock lock(impl_->mutex);
  impl_->post(&Session::expect_sound);
  return impl_->sounds.play(sound, options);
}

Result<SoundId> Client::play(std::shared_ptr<Source> source, const PlayOptions& options) {
  if (!source) return bad_argument("the source is null");
  WILCO_TRY(check_play_options(options));
  const std::scoped_lock lock(impl_->mutex);
  impl_->post(&Session::expect_sound);
  return impl_->sounds.play(std::move(source), options);
}

Status Client::set_position(SoundId sound, Vec3 position) {
  WILCO_TRY(check_finite("the position", position));
  const std::scoped_lock lock(impl_->mutex);
  impl_->sounds.set_position(sound, position);
  return {};
}

Status Client::set_gain(SoundId sound, float gain) {
  WILCO_TRY(check_range("gain", gain, 0, kLoudestSoundGain));
  const std::scoped_lock lock(impl_->mutex);
  impl_->sounds.set_gain(sound, gain);
  return {};
}

void Client::stop(SoundId sound) {
  const std::scoped_lock lock(impl_->mutex);
  impl_->sounds.stop(sound);
}

}  // namespace wilco::sdk
