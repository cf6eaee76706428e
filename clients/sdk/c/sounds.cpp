// The game's own sounds and sources, and playing them.

#include "clients/sdk/c/handles.h"

using namespace wilco;
using namespace wilco::c;

static_assert(WILCO_LAYER_MEDIA == number(sdk::Layer::kMedia) && WILCO_LAYER_UI == number(sdk::Layer::kUi));

namespace {

class CallbackSource final : public sdk::Source {
 public:
  CallbackSource(const wilco_source_callbacks& callbacks, void* user) : callbacks_(callbacks), user_(user) {}
  CallbackSource(const CallbackSource&) = delete;
  CallbackSource& operator=(const CallbackSource&) = delete;
  ~CallbackSource() override {
    if (callbacks_.release != nullptr) callbacks_.release(user_);
  }

  void set_active(bool active) override {
    if (callbacks_.set_active != nullptr) callbacks_.set_active(user_, active);
  }
  void read(std::span<float> left, std::span<float> right) noexcept override {
    callbacks_.read(user_, left.data(), right.data(), left.size());
  }

 private:
  wilco_source_callbacks callbacks_;
  void* user_;
};

sdk::PlayOptions to_play_options(const wilco_play_options* options, sdk::Layer usual_layer) {
  if (options == nullptr) return {.layer = usual_layer};
  return {.layer = static_cast<sdk::Layer>(options->layer),
          .loop = options->loop != 0,
          .gain = options->gain,
          .position = to_sdk(options->has_position != 0 ? &options->position : nullptr),
          .radius_m = options->radius_m};
}

template <typename Sample>
wilco_result make_sound(const Sample* pcm, std::size_t samples, sdk::Format format, wilco_sound** sound) {
  return make_handle(sound, [&] {
    return value_of(sdk::Sound::from_pcm(need_frames(pcm, samples, format.channels), format));
  });
}

}  // namespace

wilco_result wilco_sound_from_pcm(const float* pcm, size_t samples, int32_t rate, int32_t channels,
                                  wilco_sound** sound) {
  return make_sound(pcm, samples, {rate, channels}, sound);
}

wilco_result wilco_sound_from_pcm_s16(const int16_t* pcm, size_t samples, int32_t rate, int32_t channels,
                                      wilco_sound** sound) {
  return make_sound(pcm, samples, {rate, channels}, sound);
}

wilco_result wilco_sound_tone(float hz, int32_t length_ms, wilco_sound** sound) {
  return make_handle(sound,
                     [&] { return value_of(sdk::Sound::tone(hz, std::chrono::milliseconds(length_ms))); });
}

wilco_result wilco_sound_to_mono(const wilco_sound* sound, wilco_sound** mono) {
  return make_handle(mono, [&] { return sound_of(sound).to_mono(); });
}

wilco_result wilco_sound_describe(const wilco_sound* sound, wilco_sound_info* info) {
  return guarded([&] {
    const sdk::Sound& value = sound_of(sound);
    need(info, "the place for the info") = {.samples = value.samples().data(),
                                            .count = value.samples().size(),
                                            .duration_us = value.duration().count(),
                                            .channels = value.channels()};
  });
}

void wilco_sound_destroy(wilco_sound* sound) { delete sound; }

wilco_result wilco_source_create(const wilco_source_callbacks* callbacks, void* user, wilco_source** source) {
  return make_handle(source, [&] {
    if (need(callbacks, "the table of callbacks").read == nullptr) throw_null("the read callback");
    return std::make_shared<CallbackSource>(*callbacks, user);
  });
}

void wilco_source_destroy(wilco_source* source) { delete source; }

void wilco_play_options_init(wilco_play_options* options, wilco_layer layer) {
  const sdk::PlayOptions usual;
  if (options != nullptr) *options = {.layer = layer, .gain = usual.gain, .radius_m = usual.radius_m};
}

wilco_result wilco_client_set_listener(wilco_client* client, const wilco_vec3* position,
                                       const wilco_vec3* facing, const wilco_vec3* up) {
  return guarded([&] {
    value_of(
        client_of(client).set_listener({to_sdk(need(position, "the position")), to_sdk(facing), to_sdk(up)}));
  });
}

wilco_result wilco_client_play(wilco_client* client, const wilco_sound* sound,
                               const wilco_play_options* options, wilco_sound_id* id) {
  return guarded([&] {
    give_id(client_of(client).play(sound_of(sound), to_play_options(options, sdk::Layer::kWorld)), id);
  });
}

wilco_result wilco_client_play_source(wilco_client* client, wilco_source* source,
                                      const wilco_play_options* options, wilco_sound_id* id) {
  return guarded([&] {
    give_id(client_of(client).play(need(source, "the source").value,
                                   to_play_options(options, sdk::Layer::kMedia)),
            id);
  });
}

wilco_result wilco_client_set_position(wilco_client* client, wilco_sound_id id, const wilco_vec3* position) {
  return guarded([&] {
    value_of(client_of(client).set_position(sdk::SoundId{id}, to_sdk(need(position, "the position"))));
  });
}

wilco_result wilco_client_set_gain(wilco_client* client, wilco_sound_id id, float gain) {
  return guarded([&] { value_of(client_of(client).set_gain(sdk::SoundId{id}, gain)); });
}

wilco_result wilco_client_stop(wilco_client* client, wilco_sound_id id) {
  return guarded([&] { client_of(client).stop(sdk::SoundId{id}); });
}
