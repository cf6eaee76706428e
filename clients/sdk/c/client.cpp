// The client: its life, its room, its keys, its speech, and whom it hears.

#include "clients/sdk/c/handles.h"

using namespace wilco;
using namespace wilco::c;

namespace {

sdk::ClientOptions to_client_options(const wilco_client_options& options) {
  return {.settings = options.settings != nullptr ? options.settings->value : sdk::Settings{},
          .input = {options.input.rate, options.input.channels},
          .output = {options.output.rate, options.output.channels},
          .axes = {to_sdk(options.right), to_sdk(options.up), to_sdk(options.forward)},
          .max_talkers = options.max_talkers,
          .worker = options.worker != nullptr ? options.worker->value : nullptr};
}

std::vector<std::string> to_ids(const char* const* ids, std::size_t count) {
  std::vector<std::string> list;
  for (const char* id : need_span(ids, count, "the list"))
    list.emplace_back(need_text(id, "an id in the list"));
  return list;
}

sdk::Speech to_speech(const char* net, const wilco_sound* sound, const char* text) {
  return {std::string(text_or_empty(net)), sound_of(sound), std::string(text_or_empty(text))};
}

}  // namespace

wilco_result wilco_worker_create(wilco_worker** worker) { return make_handle(worker, sdk::make_worker); }
void wilco_worker_destroy(wilco_worker* worker) { delete worker; }

void wilco_client_options_init(wilco_client_options* options) {
  if (options == nullptr) return;
  const sdk::ClientOptions usual;
  *options = {.input = {usual.input.rate, usual.input.channels},
              .output = {usual.output.rate, usual.output.channels},
              .right = to_c(usual.axes.right),
              .up = to_c(usual.axes.up),
              .forward = to_c(usual.axes.forward),
              .max_talkers = usual.max_talkers};
}

wilco_result wilco_client_create(const wilco_client_options* options, wilco_client** client) {
  return make_handle(client, [&] {
    return value_of(
        sdk::Client::create(options != nullptr ? to_client_options(*options) : sdk::ClientOptions{}));
  });
}

void wilco_client_destroy(wilco_client* client) {
  // Its devices may keep it alive, and must not keep it on the air or calling the game.
  if (client != nullptr && client->value.use_count() > 1) {
    wilco_client_leave(client);
    client->value->set_microphone_effect(nullptr);
  }
  delete client;
}

wilco_result wilco_client_join(wilco_client* client, const char* token) {
  return guarded([&] { value_of(client_of(client).join(need_text(token, "the token"))); });
}

wilco_result wilco_client_leave(wilco_client* client) {
  return guarded([&] { client_of(client).leave(); });
}

wilco_result wilco_client_set_key(wilco_client* client, wilco_key key, wilco_bool down) {
  if (key != WILCO_KEY_PRIMARY && key != WILCO_KEY_SECONDARY) {
    return fail(WILCO_ERROR_INVALID_ARGUMENT,
                "the key must be WILCO_KEY_PRIMARY (0) or WILCO_KEY_SECONDARY (1)");
  }
  return guarded([&] {
    client_of(client).set_key(key == WILCO_KEY_PRIMARY ? sdk::Key::kPrimary : sdk::Key::kSecondary,
                              down != 0);
  });
}

wilco_result wilco_client_release_keys(wilco_client* client) {
  return guarded([&] { client_of(client).release_keys(); });
}

wilco_result wilco_client_select_net(wilco_client* client, const char* net) {
  return guarded([&] { value_of(client_of(client).select_net(text_or_empty(net))); });
}

wilco_result wilco_client_cycle_net(wilco_client* client) {
  return guarded([&] { client_of(client).cycle_net(); });
}

wilco_result wilco_client_set_mic_test(wilco_client* client, wilco_bool on) {
  return guarded([&] { client_of(client).set_mic_test(on != 0); });
}

wilco_result wilco_client_set_blocked_players(wilco_client* client, const char* const* players,
                                              size_t count) {
  return guarded([&] { value_of(client_of(client).set_blocked_players(to_ids(players, count))); });
}

wilco_result wilco_client_set_nets_off(wilco_client* client, const char* const* nets, size_t count) {
  return guarded([&] { value_of(client_of(client).set_nets_off(to_ids(nets, count))); });
}

wilco_result wilco_client_set_talker_signal(wilco_client* client, const char* player, float quality,
                                            float occlusion) {
  return guarded([&] {
    value_of(client_of(client).set_talker_signal(need_text(player, "the player"), {quality, occlusion}));
  });
}

wilco_result wilco_client_say(wilco_client* client, const char* net, const wilco_sound* sound,
                              const char* text, int32_t patience_ms, wilco_speech_id* id) {
  return guarded([&] {
    give_id(client_of(client).say(to_speech(net, sound, text), std::chrono::milliseconds(patience_ms)), id);
  });
}

wilco_result wilco_client_play_on_net(wilco_client* client, const char* net, const wilco_sound* sound,
                                      const char* text, const char* callsign, const wilco_vec3* offset,
                                      wilco_speech_id* id) {
  return guarded([&] {
    const sdk::LocalTalker talker{std::string(need_text(callsign, "the callsign")), to_sdk(offset)};
    give_id(client_of(client).play_on_net(to_speech(net, sound, text), talker), id);
  });
}

wilco_result wilco_client_cancel(wilco_client* client, wilco_speech_id id) {
  return guarded([&] { client_of(client).cancel(sdk::SpeechId{id}); });
}
