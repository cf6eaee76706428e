#include "clients/sdk/session/transmitter.h"

namespace wilco::sdk {
namespace {

// A player who was on the air this recently may be in the same sentence still, though the room has cut them
// off.
constexpr Duration kSentenceMayLast = std::chrono::seconds(5);

}  // namespace

static_assert(static_cast<int>(KeyMode::kOpen) == static_cast<int>(capture::KeyMode::kOpen));

Transmitter::Transmitter(Exchange& exchange, const Settings& settings, Receiver& receiver,
                         capture::Announcer::Report report)
    : exchange_(exchange),
      settings_(settings),
      test_uplink_(receiver, [this] { return test_identity(); }),
      announcer_(room_uplink_, std::move(report)) {
  make_microphone();
}

void Transmitter::make_microphone() {
  capture::Uplink& uplink = mic_test_ ? static_cast<capture::Uplink&>(test_uplink_) : room_uplink_;
  microphone_.emplace(exchange_.captured,
                      capture::EchoReferences{exchange_.played, exchange_.taken, exchange_.game_output},
                      uplink);
  microphone_->set_effect(effect_);
}

void Transmitter::set_room(JoinedRoom* room, Time now) {
  if (room_ != nullptr && !mic_test_) {
    microphone_->interrupt(now);
    microphone_->abort(now);
    if (now < may_be_talking_until_) microphone_->wait_for_pause();
    microphone_->configure({.live = false}, now);
    barred_ = controls_.keys;
  }
  announcer_.cancel_all(now);
  barred_net_.reset();
  room_ = room;
  room_uplink_.connect(room);
  reconfigure(now);
}

void Transmitter::reconfigure(Time now) {
  announcer_.configure(encoder_settings());
  update_gate(exchange_.capture_position(), now);
}

// The gate and the announcer still have the nets of before the briefing, which are the ones to judge by.
void Transmitter::on_nets_changed(const NetKeys& changed, Time now) {
  announcer_.refuse(changed, now);
  if (!mic_test_) stop_microphone(changed, now);
  reconfigure(now);
}

void Transmitter::stop_microphone(const NetKeys& changed, Time now) {
  const std::optional<model::NetKey> keyed = room_->keyed_net();
  const bool cut_off = keyed && changed.contains(*keyed);
  const bool selected_changed = cut_off || changed.contains(gate_controls_.selected_net);
  const bool secondary_changed = cut_off || changed.contains(gate_controls_.secondary_net);
  const Keys before = keys();
  barred_.primary |= before.primary && selected_changed;
  barred_.secondary |= before.secondary && secondary_changed;
  // A transmission on another net carries on.
  if ((keyed && !cut_off) || (!selected_changed && !secondary_changed)) return;

  const std::string net = cut_off            ? room_->state().transmitting_on
                          : before.secondary ? secondary_net_id()
                                             : selected_net_id();
  microphone_->abort(now);
  if (selected_changed) microphone_->wait_for_pause();
  if (!cut_off && keys() == before) return;
  room_->refuse(net);
  if (barred_.any()) barred_net_ = net;
}

void Transmitter::take_default_nets(Time now) {
  if (room_ != nullptr) room_->take_defaults();
  reconfigure(now);
}

void Transmitter::set_controls(PlayerControls controls, dsp::Samples position, Time now) {
  controls_ = std::move(controls);
  if (barred_.any()) microphone_->wait_for_pause();  // The words can trail the key.
  barred_ = {barred_.primary && controls_.keys.primary, barred_.secondary && controls_.keys.secondary};
  if (!barred_.any()) barred_net_.reset();
  if (keys().any() && !mic_test_) announcer_.interrupt(now);
  update_gate(position, now);
}

// While the secondary key is barred, the words are still meant for its net, so the primary cannot take over.
Keys Transmitter::keys() const {
  return {controls_.keys.primary && !barred_.any(), controls_.keys.secondary && !barred_.secondary};
}

std::string Transmitter::selected_net_id() const {
  return room_ != nullptr ? room_->state().defaults.selected(controls_.chosen_net) : controls_.chosen_net;
}

std::string Transmitter::secondary_net_id() const {
  return room_ != nullptr ? room_->state().defaults.secondary(settings_.secondary_net)
                          : settings_.secondary_net;
}

std::optional<std::string> Transmitter::barred_net() const {
  return room_ != nullptr && !room_->keyed_net() ? barred_net_ : std::nullopt;
}

void Transmitter::update_gate(dsp::Samples position, Time now) {
  const std::string selected = selected_net_id();
  const std::string secondary = secondary_net_id();
  if (room_ != nullptr) {
    room_->name_net(selected);
    room_->name_net(secondary);
  }
  announcer_.set_default_net(model::net_key(selected));
  const capture::Controls next{keys().primary, keys().secondary, model::net_key(selected),
                               model::net_key(secondary)};
  if (next == std::exchange(gate_controls_, next)) return;
  microphone_->set_controls(next, position, now);
}

void Transmitter::set_mic_test(bool on, Time now) {
  if (on == std::exchange(mic_test_, on)) return;
  microphone_->interrupt(now);
  make_microphone();
  microphone_->configure(microphone_settings(), now);
  if (!on) {
    barred_ = controls_.keys;
    microphone_->wait_for_pause();
  }
  gate_controls_ = {};
  update_gate(exchange_.capture_position(), now);
}

void Transmitter::set_effect(Effect effect) {
  effect_ = std::move(effect);
  microphone_->set_effect(effect_);
}

Loopback::LocalIdentity Transmitter::test_identity() const {
  Loopback::LocalIdentity identity{.callsign = "You", .net_id = "test"};
  if (room_ == nullptr) return identity;
  const wire::Briefing& briefing = *room_->state().briefing;
  identity.player = briefing.player;
  if (!briefing.callsign.empty()) identity.callsign = briefing.callsign;
  return identity;
}

void Transmitter::say(capture::QueuedSpeech speech, const std::string& net) {
  if (!net.empty()) {
    speech.net = model::net_key(net);
    if (room_ != nullptr) room_->name_net(net);
  }
  announcer_.add(std::move(speech));
}

void Transmitter::expect_sound(Time now) { speakers_busy_until_ = now + std::chrono::seconds(1); }

capture::EncoderSettings Transmitter::encoder_settings() const {
  return {settings_.bitrate, settings_.vbr, settings_.signal == Signal::kMusic};
}

capture::MicrophoneSettings Transmitter::microphone_settings() const {
  // VOX must not pick up the words of a key that is barred.
  const bool voice_may_open = (announcer_.is_idle() || mic_test_) && !barred_.any();
  const KeyMode mode = voice_may_open ? settings_.key_mode : KeyMode::kPtt;
  const auto vox_level =
      settings_.vox_follows_speech() ? std::nullopt : std::optional(settings_.vox_threshold);
  capture::MicrophoneSettings microphone;
  microphone.live = may_transmit() && (mic_test_ || (room_ != nullptr && room_->is_briefed()));
  microphone.echo_cancel = settings_.echo_cancel;
  microphone.noise_filter = settings_.noise_filter;
  microphone.auto_gain = settings_.auto_gain;
  microphone.gain = settings_.mic_gain;
  microphone.gate = {static_cast<capture::KeyMode>(mode), vox_level, settings_.vad};
  microphone.encoder = encoder_settings();
  return microphone;
}

Time Transmitter::poll(Time now) {
  if (!may_transmit() || room_ == nullptr || !room_->is_open()) announcer_.cancel_all(now);
  const std::uint32_t audible_blocks = exchange_.audible_blocks;
  if (audible_blocks != std::exchange(audible_blocks_, audible_blocks)) expect_sound(now);

  microphone_->configure(microphone_settings(), now);
  const Time microphone_due =
      microphone_->poll(now < speakers_busy_until_ && exchange_.captured.end() > 0, now);
  const bool had_speech = !announcer_.is_idle();
  if (room_ != nullptr && room_->keyed_net() && !had_speech) may_be_talking_until_ = now + kSentenceMayLast;
  const Time speech_due = announcer_.poll(mic_test_ || !microphone_->is_listening(), now);
  if (had_speech && announcer_.is_idle()) return now;  // VOX gets its turn back.
  return std::min(microphone_due, speech_due);
}

}  // namespace wilco::sdk
