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
class Transmitter {
 public:
  // The references outlive it.
  Transmitter(Exchange& exchange, const Settings& settings, Receiver& receiver,
              capture::Announcer::Report report);

  // Ends all speech to the room before, which must still exist. Null is no room.
  void set_room(JoinedRoom* room, Time now);
  // After a change of the settings, or of the room's nets.
  void reconfigure(Time now);
  // They changed when the captured tape was at `position`.
  void set_controls(PlayerControls controls, dsp::Samples position, Time now);
  void set_mic_test(bool on, Time now);
  // An empty `net` is the selected one.
  void say(capture::Speech speech, const std::string& net);
  void cancel(std::uint64_t speech, Time now) { announcer_.cancel(speech, now); }
  // Something is about to come out of the speakers, for the echo canceller to learn from.
  void expect_sound(Time now);

  // Returns when to call again.
  Time poll(Time now);

  std::string selected_net_id() const { return selected_net(nets(), controls_.chosen_net); }

 private:
  NetList nets() const { return room_ != nullptr ? room_->nets() : NetList{}; }
  bool may_transmit() const { return settings_.enabled && settings_.transmit; }
  void update_gate(dsp::Samples position, Time now);
  capture::MicrophoneSettings microphone_settings() const;
  capture::EncoderSettings encoder_settings() const;
  Loopback::Identity test_identity() const;

  Exchange& exchange_;
  const Settings& settings_;
  JoinedRoom* room_ = nullptr;
  PlayerControls controls_;
  capture::Controls gate_controls_;
  bool mic_test_ = false;

  UplinkSwitch room_uplink_;
  Loopback test_uplink_;
  std::optional<capture::Microphone> microphone_;
  capture::Announcer announcer_;

  dsp::Samples last_sound_ = 0;
  Time speakers_busy_until_;
};

}  // namespace wilco::sdk
