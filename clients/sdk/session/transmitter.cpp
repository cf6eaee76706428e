#include "clients/sdk/session/transmitter.h"

namespace wilco::sdk {

static_assert(static_cast<int>(KeyMode::kOpen) == static_cast<int>(capture::KeyMode::kOpen));

Transmitter::Transmitter(Exchange& exchange, const Settings& settings, Receiver& receiver,
                         capture::Announcer::Report report)
    : exchange_(exchange),
      settings_(settings),
      test_uplink_(receiver, [this] { return test_identity(); }),
      microphone_(std::in_place, exchange.captured, exchange.played, room_uplink_),
      announcer_(room_uplink_, std::move(report)) {}

void Transmitter::set_room(JoinedRoom* room, Time now) {
  if (!mic_test_) microphone_->configure({.live = false}, now);
  announcer_.cancel_all(now);
  controls_.chosen_net.clear();
  room_ = room;
  room_uplink_.connect(room);
  reconfigure(now);
}

void Transmitter::reconfigure(Time now) {
  announcer_.configure(encoder_settings());
  update_gate(exchange_.capture_position(), now);
}

void Transmitter::set_controls(PlayerControls controls, dsp::Samples position, Time now) {
  controls_ = std::move(controls);
  if (controls_.keys.any() && !mic_test_) announcer_.interrupt(now);
  update_gate(position, now);
}

void Transmitter::update_gate(dsp::Samples position, Time now) {
  const std::string selected = selected_net_id();
  const std::string secondary = secondary_net(nets(), settings_.secondary_net);
  if (room_ != nullptr) {
    room_->name_net(selected);
    room_->name_net(secondary);
  }
  announcer_.set_default_net(model::net_key(selected));
  const capture::Controls next{controls_.keys.primary, controls_.keys.secondary, model::net_key(selected),
                               model::net_key(secondary)};
  if (next == std::exchange(gate_controls_, next)) return;
  microphone_->set_controls(next, position, now);
}

void Transmitter::set_mic_test(bool on, Time now) {
  if (on == std::exchange(mic_test_, on)) return;
  microphone_->interrupt(now);
  if (!on && controls_.keys.any()) announcer_.interrupt(now);
  capture::Uplink& uplink = on ? static_cast<capture::Uplink&>(test_uplink_) : room_uplink_;
  microphone_.emplace(exchange_.captured, exchange_.played, uplink);
  microphone_->configure(microphone_settings(), now);
  microphone_->set_controls(gate_controls_, exchange_.capture_position(), now);
  if (!on) microphone_->wait_for_pause();
}

Loopback::Identity Transmitter::test_identity() const {
  Loopback::Identity identity{.callsign = "You", .net_id = "test"};
  if (room_ == nullptr) return identity;
  const wire::Briefing& briefing = *room_->state().briefing;
  identity.player = briefing.player;
  if (!briefing.callsign.empty()) identity.callsign = briefing.callsign;
  return identity;
}

void Transmitter::say(capture::Speech speech, const std::string& net) {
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
  const KeyMode mode = announcer_.is_idle() || mic_test_ ? settings_.key_mode : KeyMode::kPtt;
  return {.live = may_transmit() && (mic_test_ || (room_ != nullptr && room_->is_briefed())),
          .echo_cancel = settings_.echo_cancel,
          .noise_filter = settings_.noise_filter,
          .gain = settings_.mic_gain,
          .gate = {static_cast<capture::KeyMode>(mode), settings_.vox_threshold, settings_.vad},
          .encoder = encoder_settings()};
}

Time Transmitter::poll(Time now) {
  if (!may_transmit() || room_ == nullptr || !room_->is_open()) announcer_.cancel_all(now);
  if (const dsp::Samples sound = exchange_.last_sound; sound != std::exchange(last_sound_, sound))
    expect_sound(now);

  microphone_->configure(microphone_settings(), now);
  const Time microphone_due =
      microphone_->poll(now < speakers_busy_until_ && exchange_.captured.end() > 0, now);
  const bool had_speech = !announcer_.is_idle();
  const Time speech_due = announcer_.poll(mic_test_ || !microphone_->is_listening(), now);
  if (had_speech && announcer_.is_idle()) return now;  // VOX gets its turn back.
  return std::min(microphone_due, speech_due);
}

}  // namespace wilco::sdk
