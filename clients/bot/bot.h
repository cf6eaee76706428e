#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "wilco/client.h"
#include "wilco/files.h"

namespace wilco::bot {

enum ExitCode : int { kSuccess = 0, kFailure = 1, kBadUsage = 2, kRefused = 3 };

struct BotScript {
  std::optional<sdk::Sound> say;
  std::vector<sdk::Sound> mic;  // One for each channel.
  std::string net;
  std::string text;
  std::optional<sdk::WavWriter> recording;
  std::optional<std::chrono::duration<double>> length;
};

// Prints to stderr.
void complain(std::string_view message);

// Plays the parts of a sound card and a player, for a client that has begun to join.
class Bot {
 public:
  Bot(sdk::Client& client, BotScript script) : client_(client), script_(std::move(script)) {}

  ExitCode run(const std::atomic<bool>& interrupted);

 private:
  void on(const sdk::Connected& event);
  void on(const sdk::Disconnected& event);
  void on(const sdk::Granted& /*event*/) { granted_ = true; }
  void on(const sdk::Refused& event);
  void on(const sdk::SpeechEnded& event);
  void on(const auto& /*event*/) {}

  void handle_events();
  void feed_mic();
  void play();
  void write_recording();
  void leave();
  void fail(ExitCode code, std::string_view message);
  // The bot has no more to say. That ends it, unless it has been given a length.
  void done_speaking(ExitCode code, std::string_view message = {});

  sdk::Client& client_;
  BotScript script_;
  bool connected_ = false;  // Ever.
  bool gone_ = false;
  bool granted_ = false;  // Ever.
  std::optional<sdk::Refused> refused_;
  std::size_t mic_position_ = 0;
  std::vector<float> unwritten_;
  std::optional<ExitCode> exit_;
};

}  // namespace wilco::bot
