// Samples in and out.

#include <fmt/core.h>

#include "clients/sdk/c/handles.h"

using namespace wilco;
using namespace wilco::c;

static_assert(WILCO_SAMPLE_RATE == sdk::kSampleRate);

namespace {

constexpr std::chrono::seconds kLongestPush{2};
constexpr std::chrono::seconds kLongestPull = std::chrono::hours(1);

// C has no span to keep a length honest.
template <typename Sample>
std::span<Sample> need_block(Sample* pcm, std::size_t samples, sdk::Format format,
                             std::chrono::seconds longest) {
  const std::uint64_t most = static_cast<std::uint64_t>(longest.count()) * format.rate * format.channels;
  if (samples > most) {
    throw CallFailure{
        WILCO_ERROR_LIMIT_REACHED,
        fmt::format("the buffer may hold {} s, which is {} samples, not {}", longest.count(), most, samples)};
  }
  return need_frames(pcm, samples, format.channels);
}

template <typename Sample>
wilco_result push_samples(wilco_client* client, const Sample* pcm, std::size_t samples) {
  return guarded([&] {
    sdk::Client& radio = client_of(client);
    radio.push(need_block(pcm, samples, radio.input_format(), kLongestPush));
  });
}

template <typename Sample>
wilco_result push_reference(wilco_client* client, const Sample* pcm, std::size_t samples) {
  return guarded([&] {
    sdk::Client& radio = client_of(client);
    radio.push_echo_reference(need_block(pcm, samples, radio.output_format(), kLongestPush));
  });
}

template <typename Sample>
wilco_result pull_samples(wilco_client* client, Sample* pcm, std::size_t samples,
                          CallbackSink sink = {{}, {}}) {
  return guarded([&] {
    sdk::Client& radio = client_of(client);
    radio.pull(need_block(pcm, samples, radio.output_format(), kLongestPull), sink.if_any());
  });
}

class CallbackEffect final : public sdk::MicrophoneEffect {
 public:
  CallbackEffect(wilco_microphone_effect callback, void* user) : callback_(callback), user_(user) {}
  void process(std::span<float> pcm) noexcept override { callback_(user_, pcm.data(), pcm.size()); }

 private:
  wilco_microphone_effect callback_;
  void* user_;
};

void give_format(sdk::Format from, wilco_format* to) {
  need(to, "the place for the format") = {from.rate, from.channels};
}

}  // namespace

wilco_result wilco_client_push(wilco_client* client, const float* pcm, size_t samples) {
  return push_samples(client, pcm, samples);
}

wilco_result wilco_client_push_s16(wilco_client* client, const int16_t* pcm, size_t samples) {
  return push_samples(client, pcm, samples);
}

wilco_result wilco_client_push_echo_reference(wilco_client* client, const float* pcm, size_t samples) {
  return push_reference(client, pcm, samples);
}

wilco_result wilco_client_push_echo_reference_s16(wilco_client* client, const int16_t* pcm, size_t samples) {
  return push_reference(client, pcm, samples);
}

wilco_result wilco_client_set_microphone_effect(wilco_client* client, wilco_microphone_effect effect,
                                                void* user) {
  return guarded([&] {
    client_of(client).set_microphone_effect(effect != nullptr ? std::make_shared<CallbackEffect>(effect, user)
                                                              : nullptr);
  });
}

wilco_result wilco_client_pull(wilco_client* client, float* pcm, size_t samples) {
  return pull_samples(client, pcm, samples);
}

wilco_result wilco_client_pull_s16(wilco_client* client, int16_t* pcm, size_t samples) {
  return pull_samples(client, pcm, samples);
}

wilco_result wilco_client_pull_talkers(wilco_client* client, float* pcm, size_t samples,
                                       wilco_talker_callback on_talker, void* user) {
  return pull_samples(client, pcm, samples, {on_talker, user});
}

wilco_result wilco_client_pull_talkers_s16(wilco_client* client, int16_t* pcm, size_t samples,
                                           wilco_talker_callback on_talker, void* user) {
  return pull_samples(client, pcm, samples, {on_talker, user});
}

wilco_result wilco_client_set_input_format(wilco_client* client, int32_t rate, int32_t channels) {
  return guarded([&] { value_of(client_of(client).set_input_format({rate, channels})); });
}

wilco_result wilco_client_set_output_format(wilco_client* client, int32_t rate, int32_t channels) {
  return guarded([&] { value_of(client_of(client).set_output_format({rate, channels})); });
}

wilco_result wilco_client_input_format(const wilco_client* client, wilco_format* format) {
  return guarded([&] { give_format(client_of(client).input_format(), format); });
}

wilco_result wilco_client_output_format(const wilco_client* client, wilco_format* format) {
  return guarded([&] { give_format(client_of(client).output_format(), format); });
}

float wilco_client_music_gain(const wilco_client* client) {
  return client != nullptr ? client->value->music_gain() : 1;
}
