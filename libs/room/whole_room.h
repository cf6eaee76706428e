#pragma once

// One call that states a room's sessions, formations and nets together. End the sessions that it leaves out
// first.

#include <functional>

#include "libs/room/formations.h"
#include "libs/room/sessions.h"

namespace wilco::room {

struct RoomChange {
  std::optional<model::NetTable> nets;
  std::vector<FormationSpec> formations;
  std::vector<std::string> removed_formations;
  std::vector<NamePair> removed_memberships;  // Player, net.
  std::vector<SessionChange> sessions;
};

// Adds to the change the removal of each formation and joined net that it does not state, if `may_remove`
// says so of the owner. A player stays on the nets whose table lists them.
void remove_unstated(RoomChange& change, const Groups& groups,
                     const std::function<bool(const std::string& owner)>& may_remove);

// Gives each session the formation that lists it as a member.
Status take_members_from_formations(RoomChange& change);

// Calls `put` for each session in turn, which passes it on to put_session() unless it refuses the player.
Status change_room(Model& room, RoomChange change, const std::function<Status(SessionChange)>& put);

Error about_player(const std::string& player, Error error);

}  // namespace wilco::room
