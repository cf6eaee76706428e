#pragma once

#include <string>

namespace wilco::sdk {

struct Keys {
  bool primary = false;
  bool secondary = false;

  bool any() const { return primary || secondary; }
  bool operator==(const Keys&) const = default;
};

// The player's keys and net selector.
struct PlayerControls {
  Keys keys;
  std::string chosen_net;  // Empty: the room's default.

  bool operator==(const PlayerControls&) const = default;
};

}  // namespace wilco::sdk
