#pragma once

#include "clients/sdk/capture/announcer.h"
#include "clients/sdk/capture/microphone.h"
#include "clients/sdk/session/controls.h"
#include "clients/sdk/session/joined_room.h"
#include "clients/sdk/session/loopback.h"
#include "clients/sdk/session/uplink_switch.h"

namespace wilco::sdk {

// The player's voice: the microphone, the keys and the queue of say().
//
// There is one transmission at a time, held by a key, by queued speech, or by VOX or open mic, in that order
// of precedence: a key interrupts queued speech, and VOX waits until the queue is empty. The microphone is
// live only while the room's nets are known, or during the microphone test, when it goes to the player's own
// Receiver and leaves the room's uplink to queued speech.
//
// What was begun for one audience never reaches another. When the audience changes under the player (another
// room or team, a net redefined, the end of the test), the transmission ends, what was captured or queued for
// it is dropped, a held key is barred until it is released, and VOX waits for a pause.
class Transmitter {
 public:
  using Effect = std::function<void(std::span<float>)>;

  // The references outlive it.
  Transmitter(Exchange& exchange, const Settings& settings, Receiver& receiver,
              capture::Announcer::Report report);

  // Ends all speech to the room before, which must still exist. Null is no room.
  void set_room(JoinedRoom* room, Time now);
  // After a change of the settings.
  void reconfigure(Time now);
  // After each briefing. `changed` are the nets whose audience is now another.
  void on_nets_changed(const NetKeys& changed, Time now);
  void take_default_nets(Time now);
  // They changed when the captured tape was at `position`.
  void set_controls(PlayerControls controls, dsp::Samples position, Time now);
  void set_mic_test(bool on, Time now);
  // Empty is none.
  void set_effect(Effect effect);
  // An empty `net` is the selected one.
  void say(capture::QueuedSpeech speech, const std::string& net);
  void cancel(std::uint64_t speech, Time now) { announcer_.cancel(speech, now); }
  // Something is about to come out of the speakers, for the echo canceller to learn from.
  void expect_sound(Time now);

  // Returns when to call again.
  Time poll(Time now);

  std::string selected_net_id() const;
  // The net that a key is still held for, after a change of its audience has barred the key.
  std::optional<std::string> barred_net() const;

 private:
  std::string secondary_net_id() const;
  // Those that are held and not barred.
  Keys keys() const;
  void make_microphone();
  void stop_microphone(const NetKeys& changed, Time now);
  bool may_transmit() const { return settings_.enabled && settings_.transmit; }
  void update_gate(dsp::Samples position, Time now);
  capture::MicrophoneSettings microphone_settings() const;
  capture::EncoderSettings encoder_settings() const;
  Loopback::LocalIdentity test_identity() const;

  Exchange& exchange_;
  const Settings& settings_;
  JoinedRoom* room_ = nullptr;
  PlayerControls controls_;
  Keys barred_;
  std::optional<std::string> barred_net_;
  capture::Controls gate_controls_;
  Effect effect_;
  bool mic_test_ = false;

  UplinkSwitch room_uplink_;
  Loopback test_uplink_;
  std::optional<capture::Microphone> microphone_;
  capture::Announcer announcer_;

  Time may_be_talking_until_;
  std::uint32_t audible_blocks_ = 0;
  Time speakers_busy_until_;
};

}  // namespace wilco::sdk
