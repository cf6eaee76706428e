#pragma once

#include <functional>
#include <stdexcept>
#include <thread>

#include "tests/signals/signals.h"
#include "wilco/client.h"

namespace wilco::testing {

template <typename T>
T must(sdk::Result<T> result) {
  if (!result.ok()) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

inline sdk::Sound sound_of(PcmView pcm, int channels = 1) {
  return must(sdk::Sound::from_pcm(pcm, {.channels = channels}));
}

// Tones get through, and a busy test machine causes no gaps.
inline sdk::ClientOptions plain_options() {
  return {.settings = {.noise_filter = false,
                       .jitter_frames = 12,
                       .jitter_adaptive = false,
                       .radio_effect = false,
                       .auto_gain = false}};
}

// A client, with what it has heard and been told.
struct Player {
  explicit Player(sdk::ClientOptions options = plain_options())
      : client(must(sdk::Client::create(std::move(options)))) {}

  sdk::Client* operator->() const { return client.get(); }

  // 10 ms of a sound card and a game loop.
  void step() {
    dsp::Block in{};
    const std::size_t count = std::min(in.size(), to_speak.size());
    std::copy_n(to_speak.begin(), count, in.begin());
    to_speak.erase(to_speak.begin(), to_speak.begin() + static_cast<std::ptrdiff_t>(count));
    client->push(in);
    if (pulling) {
      heard.resize(heard.size() + 2 * dsp::kBlock);
      client->pull(std::span(heard).last(2 * dsp::kBlock), sink);
    }
    while (auto event = client->poll_event()) events.push_back(*std::move(event));
  }

  template <typename Event>
  std::vector<Event> told() const {
    std::vector<Event> found;
    for (const sdk::Event& event : events) {
      if (const auto* match = std::get_if<Event>(&event)) found.push_back(*match);
    }
    return found;
  }

  bool is_quiet(int ms) const {
    const auto count = static_cast<std::size_t>(2 * dsp::milliseconds(ms));
    return heard.size() >= count && peak(PcmView(heard).last(count)) == 0;
  }
  Pcm left() const { return channel(heard, 0); }
  Pcm right() const { return channel(heard, 1); }

  std::unique_ptr<sdk::Client> client;
  Pcm to_speak;
  Pcm heard;  // Stereo.
  bool pulling = true;
  sdk::TalkerSink* sink = nullptr;
  std::vector<sdk::Event> events;
};

// Runs players in real time.
class Table {
 public:
  Table(std::initializer_list<Player*> players) : players_(players) {}

  void until(const std::function<bool()>& done) {
    // Time that the test spent on other things is not made up with a burst.
    due_ = std::max(due_, std::chrono::steady_clock::now() - std::chrono::milliseconds(100));
    for (int steps = 0; !done(); ++steps) {
      if (steps == 3000) throw std::runtime_error("waited 30 s in vain");
      std::this_thread::sleep_until(due_ += std::chrono::milliseconds(10));
      for (Player* player : players_) player->step();
    }
  }

  template <typename Event>
  Event until_told(const Player& player, std::size_t count = 1) {
    until([&] { return player.told<Event>().size() >= count; });
    return player.told<Event>()[count - 1];
  }

  void run(int ms) {
    until([&] { return (ms -= 10) < 0; });
  }

  // Until `count` transmissions have ended, and all that was buffered has played.
  void hear_out(const Player& player, std::size_t count = 1) {
    until_told<sdk::TransmissionEnded>(player, count);
    run(300);
    until([&] { return player.is_quiet(50); });
  }

 private:
  std::vector<Player*> players_;
  std::chrono::steady_clock::time_point due_ = std::chrono::steady_clock::now();
};

}  // namespace wilco::testing
