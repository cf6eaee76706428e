#pragma once

// Which net each key speaks on. The rule is that a player's words go only where they last knew them to go. So
// a net that the player chose stands even if it is gone, and speech on it is refused. The room's default
// stands in the same way, once the player has been shown it.

#include <algorithm>
#include <set>
#include <span>

#include "libs/wire/messages.h"

namespace wilco::sdk {

using NetList = std::span<const wire::NetInfo>;
using NetKeys = std::set<model::NetKey>;

const wire::NetInfo* find_net(NetList nets, std::string_view id);
const wire::NetInfo* find_net(NetList nets, model::NetKey key);

// The nets of the two keys, for a player who has chosen none. An id is empty until the room offers one.
class DefaultNets {
 public:
  // Takes up a default that the room now offers, if nobody can hear it who could not hear the one before.
  void follow(NetList nets);

  std::string selected(const std::string& chosen) const { return chosen.empty() ? primary_.id : chosen; }
  std::string secondary(const std::string& chosen) const { return chosen.empty() ? secondary_.id : chosen; }

 private:
  wire::NetInfo primary_;
  wire::NetInfo secondary_;
};

// The nets of `before` whose audience is another in `after`: those that are gone, those of a new kind that
// others may hear, and with `team_changed` those that depend on the team.
NetKeys changed_audiences(NetList before, NetList after, bool team_changed);

// The first net after `selected` that the player can transmit on, or null.
const wire::NetInfo* next_net(NetList nets, const std::string& selected);

}  // namespace wilco::sdk
