#pragma once

#include <vector>

#include "libs/model/address.h"
#include "libs/model/basics.h"
#include "libs/model/limits.h"

namespace wilco::control {

struct Options {
  model::Limits limits;
  std::vector<model::Address> entry_addresses;      // Stable ways in to the fleet, put in every token.
  Duration session_ttl = std::chrono::minutes(10);  // With neither a connection nor word from the game.
  Duration room_ttl = std::chrono::minutes(10);     // Empty, for a room that an admission made.
  // The least time between feeds that hold only positions. Each costs a relay a wake-up.
  Duration position_interval{};
  Duration relay_silence = std::chrono::seconds(2);
  // How long a new leader waits for the relays it knows of before it moves anything.
  Duration adoption_wait = std::chrono::seconds(3);
  // How long a lost relay may keep a room's clients once the room has another home: 2 s for a client to
  // bring it the news, 1.5 s of hand-over, 1 s of lingering, and 0.5 s to spare.
  Duration fencing_delay = std::chrono::seconds(5);
};

}  // namespace wilco::control
