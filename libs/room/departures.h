#pragma once

// Keeps each DepartureRecord true as the room changes.

#include "libs/room/model.h"

namespace wilco::room {

// For a player who has no session. It stores nothing if they hold no place that a team could have given.
void note_departure(Model& room, const std::string& player, const std::string& team);

// These do nothing for a player with no DepartureRecord.
void note_anchor_lost(Model& room, const std::string& player, const std::string& formation);
void note_net_given(Model& room, const std::string& player, const std::string& net);

// What earlier changes of team have left of one player, which a room's present state does not show.
struct PlayerHistory {
  DepartureRecord departure;              // Only its player is read, if they have a session.
  std::vector<std::string> private_nets;  // They are on no other, even if its table lists them.
};

void restore_history(Model& room, PlayerHistory history);

}  // namespace wilco::room
