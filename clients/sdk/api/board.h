#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "libs/wire/messages.h"
#include "wilco/events.h"

namespace wilco::sdk {

// Where the worker leaves news for the game's threads. A game that stops reading holds nothing up.
class Board {
 public:
  struct State {
    std::uint64_t visit = 0;  // Counts joins and leaves, so that the game can tell news of an earlier room.
    VoiceState connection = VoiceState::kNotJoined;
    std::string message;
    std::shared_ptr<const wire::Briefing> briefing = std::make_shared<wire::Briefing>();
    std::string transmitting_on;
    std::optional<Refusal> refusal;
    std::vector<Talker> on_air;
    Stats stats;
    std::size_t speeches = 0;  // Accepted, and not yet ended.
  };

  // Calls `use` with the state, under the lock.
  auto with(auto use) {
    const std::scoped_lock lock(mutex_);
    return use(state_);
  }

  void raise(Event event) {
    {
      const std::scoped_lock lock(mutex_);
      if (events_.size() == kMostEvents) {
        events_.pop_front();
        ++state_.stats.events_dropped;
      }
      events_.push_back(std::move(event));
    }
    raised_.notify_one();
  }

  std::optional<Event> take(std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    if (timeout.count() > 0) {
      const auto bounded = std::min<std::chrono::milliseconds>(timeout, std::chrono::years(1));
      raised_.wait_for(lock, bounded, [this] { return !events_.empty(); });
    }
    if (events_.empty()) return std::nullopt;
    Event event = std::move(events_.front());
    events_.pop_front();
    return event;
  }

 private:
  static constexpr std::size_t kMostEvents = 4096;

  std::mutex mutex_;
  std::condition_variable raised_;
  State state_;
  std::deque<Event> events_;
};

}  // namespace wilco::sdk
