#pragma once

#include <deque>
#include <functional>

#include "clients/sdk/session/session_state.h"

namespace wilco::sdk {

// A ClientSession's state and events, waiting for the game. A game that stops reading holds nothing up. A
// host with threads guards it with a lock, so that whoever takes an event finds the state that goes with it.
class EventInbox {
 public:
  // Leaves `events` empty.
  void receive(const SessionState& state, EventList& events);

  const SessionState& state() const { return state_; }
  bool has_event() const { return !events_.empty(); }
  std::optional<Event> take_event();

 private:
  bool is_awaited(const Event& event) const;
  void drop_one();

  SessionState state_;
  std::deque<Event> events_;
  std::set<TransmissionId> shown_on_air_;  // The game has taken their start, and not their end.
  std::uint64_t dropped_ = 0;
};

}  // namespace wilco::sdk
