#include "clients/sdk/session/controller.h"

#include <fmt/format.h>

#include "clients/sdk/session/checks.h"
#include "clients/sdk/session/views.h"

namespace wilco::sdk {
namespace {

constexpr std::size_t kMostSpeeches = 256;

Status check_id_list(std::string_view what, const std::vector<std::string>& ids, std::size_t most) {
  if (ids.size() > most) {
    return Error{ErrorCode::kLimitReached, fmt::format("at most {} {}s, not {}", most, what, ids.size())};
  }
  for (const std::string& id : ids) WILCO_TRY(check_id(fmt::format("a {}", what), id));
  return {};
}

}  // namespace

Controller::Controller(SessionHost& host, AudioPort& audio, Settings settings)
    : host_(host), audio_(audio), settings_(std::move(settings)) {
  apply_all_settings();
}

Status Controller::join(std::string_view token) {
  auto parsed = wire::parse_token(token);
  if (!parsed.ok()) return bad_argument(parsed.error().message);
  change_room(VoiceState::kConnecting);
  // A player who comes back to the same session has no reason to think that their selection has changed.
  if (parsed->session == std::exchange(last_session_, parsed->session))
    controls_.chosen_net = last_chosen_net_;
  host_.post([token = *std::move(parsed)](ClientSession& session, Time now) { session.join(token, now); });
  post_controls();
  return {};
}

void Controller::leave() {
  change_room(VoiceState::kNotJoined);
  host_.post(&ClientSession::leave);
  post_controls();
}

void Controller::change_room(VoiceState expected) {
  if (expected_room_.connection != VoiceState::kNotJoined) last_chosen_net_ = controls_.chosen_net;
  expected_room_ = {next(expected_room_.serial), expected};
  controls_.chosen_net.clear();
}

SessionState Controller::state() const {
  SessionState state = host_.state();
  if (state.room.serial != expected_room_.serial) {
    state.room = expected_room_;
    state.on_air.clear();
  }
  return state;
}

Hud Controller::hud() const {
  Hud hud = make_hud(state(), settings_, controls_, audio_.exchange());
  const int channels = audio_.input_format().channels;
  if (hud.message.empty() && settings_.transmit && settings_.input_channel > channels) {
    hud.message =
        fmt::format("input_channel is {}, but the microphone has only {}", settings_.input_channel, channels);
  }
  return hud;
}

std::vector<Net> Controller::nets() const { return to_public(state().room.briefing->nets); }
Stats Controller::stats() const { return with_playout(host_.state().stats, audio_.exchange()); }

Status Controller::set_settings(const Settings& settings) {
  WILCO_TRY(settings.validate());
  settings_ = settings;
  apply_all_settings();
  return {};
}

Status Controller::set(std::string_view key, std::string_view value) {
  WILCO_TRY(settings_.set(key, value));
  apply_settings([key = std::string(key), value = std::string(value)](Settings& target) {
    std::ignore = target.set(key, value);
  });
  return {};
}

void Controller::apply_settings(std::function<void(Settings&)> change) {
  audio_.apply(settings_);
  host_.post([change = std::move(change)](ClientSession& session, Time now) {
    session.change_settings(change, now);
  });
}

void Controller::apply_all_settings() {
  apply_settings([copy = settings_](Settings& target) mutable { target = std::move(copy); });
}

void Controller::set_key(Key key, bool down) {
  PlayerControls controls = controls_;
  (key == Key::kPrimary ? controls.keys.primary : controls.keys.secondary) = down;
  set_controls(controls);
}

void Controller::release_keys() { set_controls({.chosen_net = controls_.chosen_net}); }

Status Controller::select_net(std::string_view net) {
  if (!net.empty()) WILCO_TRY(check_id("the net", net));
  if (net.empty())
    host_.post([](ClientSession& session, Time now) { session.transmitter().take_default_nets(now); });
  set_controls({controls_.keys, std::string(net)});
  return {};
}

void Controller::cycle_net() {
  const RoomStatus room = state().room;
  const wire::NetInfo* net = next_net(room.briefing->nets, room.defaults.selected(controls_.chosen_net));
  if (net != nullptr) set_controls({controls_.keys, net->id});
}

void Controller::set_controls(const PlayerControls& next) {
  if (next != std::exchange(controls_, next)) post_controls();
}

void Controller::post_controls() {
  host_.post(
      [controls = controls_, position = audio_.exchange().capture_position()](
          ClientSession& session, Time now) { session.transmitter().set_controls(controls, position, now); });
}

void Controller::set_microphone_effect(Transmitter::Effect effect) {
  host_.post([effect = std::move(effect)](ClientSession& session, Time /*now*/) {
    session.transmitter().set_effect(effect);
  });
}

void Controller::set_mic_test(bool on) {
  host_.post([on](ClientSession& session, Time now) { session.transmitter().set_mic_test(on, now); });
}

Result<SpeechId> Controller::say(const Speech& speech, std::chrono::milliseconds patience) {
  if (!settings_.enabled || !settings_.transmit) {
    const char* key = settings_.enabled ? "transmit" : "enabled";
    return Error{ErrorCode::kWrongState,
                 fmt::format("nothing can be said while the setting {} is false", key)};
  }
  const VoiceState connection = state().room.connection;
  if (connection == VoiceState::kNotJoined || connection == VoiceState::kDisconnected) {
    return Error{ErrorCode::kWrongState, "nothing can be said outside a room"};
  }
  const auto accepted =
      accept(speech, std::clamp<std::chrono::milliseconds>(patience, {}, std::chrono::years(1)));
  if (!accepted.ok()) return accepted.error();
  host_.post([queued = *accepted, net = speech.net](ClientSession& session, Time /*now*/) {
    session.transmitter().say(queued, net);
  });
  return SpeechId{accepted->id};
}

Result<SpeechId> Controller::play_on_net(const Speech& speech, const LocalTalker& talker) {
  WILCO_TRY(check_id("the callsign", talker.callsign));
  WILCO_TRY(check_finite("the offset", talker.offset.value_or(Vec3{})));
  const auto accepted = accept(speech, {});
  if (!accepted.ok()) return accepted.error();
  host_.post([queued = *accepted, net = speech.net, talker](ClientSession& session, Time /*now*/) {
    session.play_on_net(queued, net, talker);
  });
  return SpeechId{accepted->id};
}

Result<capture::QueuedSpeech> Controller::accept(const Speech& speech, Duration patience) {
  if (!speech.net.empty()) WILCO_TRY(check_id("the net", speech.net));
  WILCO_TRY(check_text("the text", speech.text, model::kMaxSubtitleBytes));
  if (speeches_ - host_.state().speeches_ended >= kMostSpeeches) {
    return Error{ErrorCode::kLimitReached, "at most 256 speeches can be waiting"};
  }
  const auto sound = std::make_shared<const Sound>(speech.sound.to_mono());
  return capture::QueuedSpeech{
      .id = ++speeches_, .pcm = sound->samples(), .owner = sound, .text = speech.text, .patience = patience};
}

void Controller::cancel(SpeechId speech) {
  host_.post([speech](ClientSession& session, Time now) { session.cancel(speech, now); });
}

Result<SoundId> Controller::play(SoundTable::Content content, const PlayOptions& options, Time now) {
  auto sound = audio_.play(std::move(content), options, now);
  if (sound.ok())
    host_.post([](ClientSession& session, Time then) { session.transmitter().expect_sound(then); });
  return sound;
}

Status Controller::set_blocked_players(std::vector<std::string> players) {
  WILCO_TRY(check_id_list("blocked player", players, model::kMaxBlockedPlayers));
  host_.post([players = std::move(players)](ClientSession& session, Time now) {
    session.set_blocked_players(players, now);
  });
  return {};
}

Status Controller::set_nets_off(const std::vector<std::string>& nets) {
  WILCO_TRY(check_id_list("net", nets, model::kMaxNetsOnWire));
  std::vector<model::NetKey> keys(nets.size());
  std::ranges::transform(nets, keys.begin(), model::net_key);
  host_.post([keys = std::move(keys)](ClientSession& session, Time now) { session.set_nets_off(keys, now); });
  return {};
}

Status Controller::set_talker_signal(std::string_view player, TalkerSignal signal) {
  WILCO_TRY(check_id("the player", player));
  WILCO_TRY(check_range("quality", signal.quality, 0, 1));
  WILCO_TRY(check_range("occlusion", signal.occlusion, 0, 1));
  host_.post([id = std::string(player), signal](ClientSession& session, Time /*now*/) {
    session.receiver().set_signal(id, signal);
  });
  return {};
}

}  // namespace wilco::sdk
