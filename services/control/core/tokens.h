#pragma once

#include "services/control/core/world.h"

namespace wilco::control {

// The addresses for a new token, as a SessionRecord keeps them. It gives the room a relay if it has none.
Result<std::string> token_relays_for(World& world, const Room& room);

std::string token_of(const State& state, const SessionRecord& record);

// Gives new addresses to tokens whose relays have all been replaced. A client that is connected learns of new
// relays by itself, so only the others need this. It looks at some rooms at each call, and in time at all.
class TokenRenewal {
 public:
  void run(World& world);

 private:
  std::string next_room_;
};

}  // namespace wilco::control
