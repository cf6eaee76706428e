#include "clients/bot/bot.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <thread>
#include <utility>

#include "clients/bot/output.h"

namespace wilco::bot {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr auto kPeriod = 10ms;
constexpr std::size_t kPeriodFrames = sdk::kSampleRate / 100;
constexpr std::size_t kSamplesPerWrite = 20 * kPeriodFrames;
// Of silence after --mic's file, for the last words to get through the capture chain.
constexpr std::size_t kMicTail = sdk::kSampleRate / 10;

std::string explain(sdk::Refusal refusal, std::string_view net) {
  switch (refusal) {
    case sdk::Refusal::kBusy:
      return fmt::format("every slot of net \"{}\" is taken", net);
    case sdk::Refusal::kMuted:
      return "the player is muted";
    case sdk::Refusal::kNotMember:
      return fmt::format("the player is not a member of net \"{}\", or there is no such net", net);
    case sdk::Refusal::kNotAllowed:
      return fmt::format("the player is not allowed to transmit on net \"{}\"", net);
    default:
      return "voice is switched off on the server";
  }
}

}  // namespace

void complain(std::string_view message) { fmt::print(stderr, "wilco-bot: {}\n", message); }

ExitCode Bot::run(const std::atomic<bool>& interrupted) {
  const Clock::time_point start = Clock::now();
  for (auto due = start; !exit_; due += kPeriod) {
    std::this_thread::sleep_until(due);
    handle_events();
    const bool time_is_up = script_.length && due - start >= *script_.length;
    if (time_is_up && !connected_) {
      fail(kFailure, fmt::format("the relay is unreachable: no answer in {} s", script_.length->count()));
    }
    if (exit_ || time_is_up || interrupted) break;
    feed_mic();
    play();
  }
  leave();
  print_stats(client_.stats());
  return exit_.value_or(kSuccess);
}

void Bot::handle_events() {
  while (const auto event = client_.poll_event()) {
    print_event(*event);
    std::visit([this](const auto& happening) { on(happening); }, *event);
  }
}

void Bot::on(const sdk::Connected& /*event*/) {
  if (std::exchange(connected_, true)) return;
  if (!script_.mic.empty())
    client_.set_key(sdk::Key::kPrimary, client_.settings().key_mode == sdk::KeyMode::kPtt);
  if (!script_.say) return;
  const auto speech = client_.say({script_.net, *script_.say, script_.text});
  if (speech.ok()) return;
  if (speech.error().code == sdk::ErrorCode::kWrongState) {
    done_speaking(kFailure, speech.error().message);
  } else {
    fail(kBadUsage, speech.error().message);
  }
}

void Bot::on(const sdk::Disconnected& event) {
  gone_ = true;
  fail(kFailure, event.message);
}

void Bot::on(const sdk::Refused& event) {
  refused_ = event;
  if (!script_.mic.empty() && event.reason != sdk::Refusal::kBusy) {
    done_speaking(kRefused, "refused: " + explain(event.reason, event.net));
  }
}

void Bot::on(const sdk::SpeechEnded& event) {
  if (event.outcome == sdk::SpeechOutcome::kCancelled) return;  // Its cause is reported by itself.
  if (event.outcome == sdk::SpeechOutcome::kSaid) {
    done_speaking(kSuccess);
    return;
  }
  const std::string cause =
      event.refusal ? explain(*event.refusal, client_.hud().selected_net) : "the relay is not answering";
  done_speaking(kRefused, fmt::format("{}: {}", to_string(event.outcome), cause));
}

void Bot::feed_mic() {
  if (script_.mic.empty() || !connected_) return;
  const std::size_t channels = script_.mic.size();
  const std::size_t length = script_.mic.front().samples().size();
  std::vector<float> block(channels * kPeriodFrames);
  for (std::size_t i = 0; i < block.size() && mic_position_ + i / channels < length; ++i)
    block[i] = script_.mic[i % channels].samples()[mic_position_ + i / channels];
  if (mic_position_ >= length) client_.release_keys();
  client_.push(block);
  mic_position_ += kPeriodFrames;

  if (mic_position_ < length + kMicTail) return;
  const sdk::Settings settings = client_.settings();
  const bool never_closes = settings.key_mode == sdk::KeyMode::kOpen && !settings.vad;
  if (!never_closes && !client_.hud().transmitting_on.empty()) return;
  script_.mic.clear();
  if (refused_ && !granted_) {
    done_speaking(kRefused, "refused: " + explain(refused_->reason, refused_->net));
  } else {
    done_speaking(kSuccess);
  }
}

// It pulls even with no recording, so that its count of concealed frames is a listener's.
void Bot::play() {
  std::array<float, 2 * kPeriodFrames> block{};
  client_.pull(block);
  if (!script_.recording) return;
  unwritten_.insert(unwritten_.end(), block.begin(), block.end());
  if (unwritten_.size() >= kSamplesPerWrite) write_recording();
}

void Bot::write_recording() {
  if (!script_.recording) return;
  if (const auto written = script_.recording->write(unwritten_); !written.ok()) {
    script_.recording.reset();
    fail(kFailure, written.error().message);
  }
  unwritten_.clear();
}

// Waits for the client's last word, so that every transmission_start has its end and the counts are final.
void Bot::leave() {
  write_recording();
  client_.leave();
  while (!gone_) {
    const auto event = client_.wait_event(5s);
    gone_ = !event || std::holds_alternative<sdk::Disconnected>(*event);
    if (!gone_) print_event(*event);
  }
}

void Bot::fail(ExitCode code, std::string_view message) {
  if (exit_.value_or(kSuccess) != kSuccess) return;
  complain(message);
  exit_ = code;
}

void Bot::done_speaking(ExitCode code, std::string_view message) {
  if (exit_) return;
  if (!message.empty()) complain(message);
  if (!script_.length) exit_ = code;
}

}  // namespace wilco::bot
