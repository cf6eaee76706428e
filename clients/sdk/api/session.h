#pragma once

#include <set>

#include "clients/sdk/api/connection.h"
#include "clients/sdk/api/local_speakers.h"
#include "clients/sdk/capture/microphone.h"

namespace wilco::sdk {

struct Hands {
  bool primary = false;
  bool secondary = false;
  std::string chosen_net;  // Empty: the room's default.

  bool operator==(const Hands&) const = default;
};

// A client's part on the worker's thread. Call service() after any other method.
class Session {
 public:
  Session(loop::Loop& loop, Exchange& exchange, Board& board);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  // With no token, it only leaves.
  void change_room(std::optional<wire::Token> token);
  void change_settings(const std::function<void(Settings&)>& change);
  // They changed when the captured tape was at `position`.
  void set_hands(Hands hands, dsp::Samples position);
  void set_mic_test(bool on);
  void set_blocked_players(std::vector<std::string> players) {
    subscriptions_.blocked_players = std::move(players);
    subscribe();
  }
  void set_nets_off(std::vector<model::NetKey> nets) {
    subscriptions_.nets_off = std::move(nets);
    subscribe();
  }
  void set_signal(const std::string& player, TalkerSignal signal) {
    receiver_.set_signal(player, signal, loop::now());
  }
  void say(capture::Speech speech, const std::string& net);
  void play_on_net(capture::Speech speech, const std::string& net, const LocalTalker& talker);
  void cancel(SpeechId speech);
  // Something is about to come out of the speakers.
  void expect_sound();

  // Does what is due, and sets the timer.
  void service();

 private:
  void subscribe();
  void update_controls(dsp::Samples position);
  capture::MicrophoneSettings microphone_settings() const;
  capture::EncoderSettings encoder_settings() const;
  bool may_transmit() const { return settings_.enabled && settings_.transmit; }
  Loopback::Identity own_identity() const;
  void report(std::uint64_t id, capture::Outcome outcome, model::Floor floor);

  Exchange& exchange_;
  Board& board_;
  Settings settings_;
  wire::Briefing briefing_;
  wire::Subscriptions subscriptions_;
  Hands hands_;
  capture::Controls controls_;
  bool mic_test_ = false;

  Receiver receiver_;
  Connection connection_;
  Loopback mic_test_loopback_;
  std::optional<capture::Microphone> microphone_;
  capture::Announcer announcer_;
  std::set<std::uint64_t> on_unknown_nets_;  // Local speeches.
  LocalSpeakers local_speakers_;

  dsp::Samples last_sound_ = 0;
  Time speakers_busy_until_;
  loop::Timer timer_;
};

}  // namespace wilco::sdk
