// Samples in and out.

#include "clients/sdk/c/handles.h"

using namespace wilco;
using namespace wilco::c;

static_assert(WILCO_SAMPLE_RATE == sdk::kSampleRate);

namespace {

template <typename Sample>
wilco_result push_samples(wilco_client* client, const Sample* pcm, std::size_t samples) {
  return guarded([&] { client_of(client).push(need_span(pcm, samples, "the buffer")); });
}

template <typename Sample>
wilco_result pull_samples(wilco_client* client, Sample* pcm, std::size_t samples,
                          CallbackSink sink = {{}, {}}) {
  return guarded([&] { client_of(client).pull(need_span(pcm, samples, "the buffer"), sink.if_any()); });
}

}  // namespace

wilco_result wilco_client_push(wilco_client* client, const float* pcm, size_t samples) {
  return push_samples(client, pcm, samples);
}

wilco_result wilco_client_push_s16(wilco_client* client, const int16_t* pcm, size_t samples) {
  return push_samples(client, pcm, samples);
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

float wilco_client_music_gain(const wilco_client* client) {
  return client != nullptr ? client->value->music_gain() : 1;
}
