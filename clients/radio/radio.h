#pragma once

#include <deque>

#include "wilco/client.h"
#include "wilco/devices.h"

namespace wilco::radio {

using Clock = std::chrono::steady_clock;

// A transmission that was heard, or is being heard.
struct HeardCall {
  sdk::Talker talker;
  std::string net_name;
  std::chrono::system_clock::time_point began;
  std::optional<Clock::time_point> ended;
};

// Their callsign, or their player id if that is blank.
const std::string& name_of(const sdk::Talker& talker);

// All that a game does to have a radio: a client, its devices, and its events read once a frame.
class DesktopRadio {
 public:
  static sdk::Result<std::unique_ptr<DesktopRadio>> create(const sdk::Settings& settings);

  void update(Clock::time_point now);
  void join(std::string_view token);
  void change(const sdk::Settings& next);
  void cycle_net();
  void set_mic_test(bool on);

  bool in_room() const { return in_room_; }
  bool mic_test() const { return mic_test_; }
  std::string net_name(const std::string& id) const;

  const std::unique_ptr<sdk::Client> client;

  // As of the last update, for the views.
  sdk::Settings settings;
  sdk::Hud hud;
  std::vector<sdk::Net> nets;
  sdk::DeviceStatus input;
  sdk::DeviceStatus output;
  std::string relay;
  std::chrono::milliseconds round_trip{};
  std::string join_error;
  std::deque<HeardCall> calls;          // Newest first.
  std::optional<sdk::Refused> refused;  // It stays a while, to be read after a short press.

 private:
  explicit DesktopRadio(std::unique_ptr<sdk::Client> made)
      : client(std::move(made)), settings(client->settings()) {}

  void on(const sdk::Connected& event);
  void on(const sdk::Reconnecting& event);
  void on(const sdk::Disconnected& event);
  void on(const sdk::NetsChanged& event);
  void on(const sdk::TransmissionStarted& event);
  void on(const sdk::TransmissionEnded& event);
  void on(const sdk::Granted& event);
  void on(const sdk::Refused& event);
  void on(const sdk::SpeechEnded& /*event*/) {}
  void beep(float hz, std::chrono::milliseconds length);

  std::unique_ptr<sdk::Devices> devices_;  // After the client, so that it goes first.
  Clock::time_point now_;
  Clock::time_point refused_until_;
  Clock::time_point next_measure_;
  bool in_room_ = false;
  bool mic_test_ = false;
};

}  // namespace wilco::radio
