#include "clients/sdk/api/session.h"

#include "clients/sdk/api/checks.h"
#include "clients/sdk/api/net_choice.h"
#include "clients/sdk/api/reasons.h"

namespace wilco::sdk {

static_assert(static_cast<int>(SpeechOutcome::kCancelled) == static_cast<int>(capture::Outcome::kCancelled));
static_assert(static_cast<int>(KeyMode::kOpen) == static_cast<int>(capture::KeyMode::kOpen));

Session::Session(loop::Loop& loop, Exchange& exchange, Board& board)
    : exchange_(exchange),
      board_(board),
      receiver_(exchange, board, settings_, briefing_),
      connection_(loop, board, receiver_, briefing_, [this] { service(); }),
      mic_test_loopback_(receiver_, [this] { return own_identity(); }),
      microphone_(std::in_place, exchange.captured, exchange.played, connection_),
      announcer_(connection_, std::bind_front(&Session::report, this)),
      local_speakers_(receiver_, std::bind_front(&Session::report, this)),
      timer_(loop, [this] { service(); }) {}

Session::~Session() { change_room(std::nullopt); }

void Session::change_room(std::optional<wire::Token> token) {
  const Time now = loop::now();
  if (!mic_test_) microphone_->configure({.live = false}, now);
  announcer_.cancel_all(now);
  hands_.chosen_net.clear();
  if (token) {
    connection_.join(*std::move(token), now);
  } else {
    connection_.leave(now);
  }
}

void Session::change_settings(const std::function<void(Settings&)>& change) {
  change(settings_);
  announcer_.configure(encoder_settings());
  subscribe();
  receiver_.restyle(loop::now());
  update_controls(exchange_.capture_position());
}

void Session::subscribe() {
  subscriptions_.voice = settings_.enabled && settings_.layers.voice;
  connection_.subscribe(subscriptions_, loop::now());
}

void Session::set_hands(Hands hands, dsp::Samples position) {
  hands_ = std::move(hands);
  if ((hands_.primary || hands_.secondary) && !mic_test_) announcer_.interrupt(loop::now());
  update_controls(position);
}

void Session::update_controls(dsp::Samples position) {
  const std::string selected = selected_net(briefing_.nets, hands_.chosen_net);
  const std::string secondary = secondary_net(briefing_.nets, settings_.secondary_net);
  connection_.name_net(selected);
  connection_.name_net(secondary);
  announcer_.set_default_net(model::net_key(selected));
  const capture::Controls controls{hands_.primary, hands_.secondary, model::net_key(selected),
                                   model::net_key(secondary)};
  if (controls == std::exchange(controls_, controls)) return;
  microphone_->set_controls(controls, position, loop::now());
}

void Session::set_mic_test(bool on) {
  if (on == std::exchange(mic_test_, on)) return;
  const Time now = loop::now();
  microphone_->interrupt(now);
  if (!on && (hands_.primary || hands_.secondary)) announcer_.interrupt(now);
  capture::Uplink& uplink = on ? static_cast<capture::Uplink&>(mic_test_loopback_) : connection_;
  microphone_.emplace(exchange_.captured, exchange_.played, uplink);
  microphone_->configure(microphone_settings(), now);
  microphone_->set_controls(controls_, exchange_.capture_position(), now);
  if (!on) microphone_->wait_for_pause();
}

Loopback::Identity Session::own_identity() const {
  return {briefing_.player, briefing_.callsign.empty() ? "You" : briefing_.callsign, "test"};
}

void Session::say(capture::Speech speech, const std::string& net) {
  if (!net.empty()) {
    speech.net = model::net_key(net);
    connection_.name_net(net);
  }
  announcer_.add(std::move(speech));
}

void Session::play_on_net(capture::Speech speech, const std::string& net, const LocalTalker& talker) {
  Loopback::Identity identity{talker.callsign, talker.callsign,
                              net.empty() ? selected_net(briefing_.nets, hands_.chosen_net) : net};
  speech.net = model::net_key(identity.net_id);
  const wire::NetInfo* known = find_net(briefing_.nets, identity.net_id);
  if (known == nullptr && !briefing_.nets.empty()) on_unknown_nets_.insert(speech.id);
  if (known != nullptr && talker.offset) {
    const model::Vec3 offset = to_model(*talker.offset);
    identity.bearing = {
        offset, static_cast<float>(std::min(std::sqrt(offset.length_squared()) / known->range_m, 1.0))};
  }
  local_speakers_.add(std::move(speech), std::move(identity));
}

void Session::cancel(SpeechId speech) {
  announcer_.cancel(static_cast<std::uint64_t>(speech), loop::now());
  local_speakers_.cancel(static_cast<std::uint64_t>(speech), loop::now());
}

void Session::report(std::uint64_t id, capture::Outcome outcome, model::Floor floor) {
  connection_.settle();  // So that whoever sees the event finds its frames counted.
  board_.with([](Board::State& state) { --state.speeches; });
  const bool by_floor = outcome != capture::Outcome::kSaid && outcome != capture::Outcome::kCancelled;
  board_.raise(SpeechEnded{SpeechId{id}, static_cast<SpeechOutcome>(outcome),
                           by_floor ? to_refusal(floor) : std::nullopt, on_unknown_nets_.erase(id) > 0});
}

void Session::expect_sound() { speakers_busy_until_ = loop::now() + std::chrono::seconds(1); }

capture::EncoderSettings Session::encoder_settings() const {
  return {settings_.bitrate, settings_.vbr, settings_.signal == Signal::kMusic};
}

capture::MicrophoneSettings Session::microphone_settings() const {
  // There is one transmission at a time. Queued speech goes before VOX and open mic, and after a key.
  const KeyMode mode = announcer_.is_idle() || mic_test_ ? settings_.key_mode : KeyMode::kPtt;
  return {.live = may_transmit() && (mic_test_ || connection_.briefed()),
          .echo_cancel = settings_.echo_cancel,
          .noise_filter = settings_.noise_filter,
          .gain = settings_.mic_gain,
          .gate = {static_cast<capture::KeyMode>(mode), settings_.vox_threshold, settings_.vad},
          .encoder = encoder_settings()};
}

void Session::service() {
  const Time now = loop::now();
  if (connection_.take_rebriefed()) {
    receiver_.restyle(now);
    update_controls(exchange_.capture_position());
  }
  if (!may_transmit() || !connection_.in_room()) announcer_.cancel_all(now);
  if (const dsp::Samples sound = exchange_.last_sound; sound != std::exchange(last_sound_, sound))
    expect_sound();

  microphone_->configure(microphone_settings(), now);
  Time next = microphone_->poll(now < speakers_busy_until_ && exchange_.captured.end() > 0, now);
  const bool had_speech = !announcer_.is_idle();
  next = std::min(next, announcer_.poll(mic_test_ || !microphone_->is_listening(), now));
  if (had_speech && announcer_.is_idle()) next = now;  // VOX gets its turn back.
  next = std::min(next, local_speakers_.poll(now));
  timer_.set(std::min(next, receiver_.poll(now)));
  connection_.settle();
}

}  // namespace wilco::sdk
