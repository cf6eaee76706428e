#pragma once

#include <deque>

#include "clients/sdk/session/session_state.h"

namespace wilco::sdk {

// A Session's state and events, waiting for the game. A game that stops reading holds nothing up. A host with
// threads guards it with a lock, so that whoever takes an event finds the state that goes with it.
class Inbox {
 public:
  // Leaves `events` empty.
  void receive(const SessionState& state, EventList& events) {
    for (Event& event : events) events_.push_back(std::move(event));
    events.clear();
    for (; events_.size() > kMostEvents; ++dropped_) events_.pop_front();
    state_ = state;
    state_.stats.events_dropped = dropped_;
  }

  const SessionState& state() const { return state_; }
  bool has_event() const { return !events_.empty(); }

  std::optional<Event> take_event() {
    if (events_.empty()) return std::nullopt;
    Event event = std::move(events_.front());
    events_.pop_front();
    return event;
  }

 private:
  static constexpr std::size_t kMostEvents = 4096;

  SessionState state_;
  std::deque<Event> events_;
  std::uint64_t dropped_ = 0;
};

}  // namespace wilco::sdk
