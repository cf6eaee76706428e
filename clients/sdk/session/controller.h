#pragma once

#include "clients/sdk/session/audio_port.h"
#include "clients/sdk/session/client_session.h"

namespace wilco::sdk {

// Whoever runs the ClientSession: another thread, or the game's own.
class SessionHost {
 public:
  using Command = std::function<void(ClientSession& session, Time now)>;

  virtual ~SessionHost() = default;
  // Runs commands in the order they were posted, at once or later, and polls the ClientSession after them.
  virtual void post(Command command) = 0;
  // What the ClientSession last published.
  virtual SessionState state() const = 0;
};

// The game's side of a ClientSession. It checks each call, answers at once from its own copy of the player's
// choices, and posts the change. The methods are Client's, and are described there. The host serialises them.
class Controller {
 public:
  // The settings are valid. The references outlive it.
  Controller(SessionHost& host, AudioPort& audio, Settings settings);

  Status join(std::string_view token);
  void leave();

  Hud hud() const;
  std::vector<Net> nets() const;
  Stats stats() const;

  const Settings& settings() const { return settings_; }
  Status set_settings(const Settings& settings);
  Status set(std::string_view key, std::string_view value);

  void set_key(Key key, bool down);
  void release_keys();
  Status select_net(std::string_view net);
  void cycle_net();
  void set_mic_test(bool on);
  void set_microphone_effect(Transmitter::Effect effect);

  Result<SpeechId> say(const Speech& speech, std::chrono::milliseconds patience);
  Result<SpeechId> play_on_net(const Speech& speech, const LocalTalker& talker);
  void cancel(SpeechId speech);
  Result<SoundId> play(SoundTable::Content content, const PlayOptions& options, Time now);

  Status set_blocked_players(std::vector<std::string> players);
  Status set_nets_off(const std::vector<std::string>& nets);
  Status set_talker_signal(std::string_view player, TalkerSignal signal);

 private:
  // What the ClientSession says, or will say when it has caught up with the last join or leave.
  SessionState state() const;
  void change_room(VoiceState expected);
  // `change` makes the ClientSession's copy match settings_ again.
  void apply_settings(std::function<void(Settings&)> change);
  void apply_all_settings();
  void set_controls(const PlayerControls& next);
  void post_controls();
  Result<capture::QueuedSpeech> accept(const Speech& speech, Duration patience);

  SessionHost& host_;
  AudioPort& audio_;
  Settings settings_;
  PlayerControls controls_;
  RoomStatus expected_room_;
  std::optional<model::SessionId> last_session_;
  std::string last_chosen_net_;  // In that session.
  std::uint64_t speeches_ = 0;
};

}  // namespace wilco::sdk
