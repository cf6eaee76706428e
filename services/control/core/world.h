#pragma once

#include "libs/crypto/random.h"
#include "services/control/core/fleet.h"

namespace wilco::control {

// Who makes the write in hand. Control's own writes are an operator's.
struct Caller {
  std::string writer;  // The id of the key.
  std::string room_prefix;
  bool is_operator = true;
  std::string caller_id;  // Which program with that key, if it says.
};

// All that a command acts on. Commands are free functions that take it; run them through Control::write(),
// which undoes whatever a failed one has done.
struct World {
  World(Options chosen, const Clock& start, State stored, crypto::Random& source)
      : options(std::move(chosen)), clock(start), state(std::move(stored)), random(source) {}

  void emit(Event event) {
    event.time = clock.wall;
    unsaved_events.push_back(std::move(event));
  }

  Options options;
  Clock clock;
  State state;
  Caller caller;
  crypto::Random& random;
  std::vector<Event> events;
  std::vector<Event> unsaved_events;  // They join `events` when their changes are saved.
  Fleet fleet{options, clock, state, events};

  std::map<std::uint32_t, model::Revision> secret_revisions;  // Of those made in this term.
  ByName<std::vector<model::SessionId>> moved;                // By room, since the last feed.
  Time next_positions{};
  std::vector<model::SessionId> first_streamed;  // Their stored coordinates are out of date.
};

}  // namespace wilco::control
