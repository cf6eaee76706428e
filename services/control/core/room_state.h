#pragma once

// Commands on many sessions at once.

#include "libs/room/departures.h"
#include "services/control/core/formations.h"
#include "services/control/core/sessions.h"

namespace wilco::control {

// A token, or why this player alone was left out.
struct Admission {
  std::string player;
  std::string token;
  std::string refusal;
};

struct RoomState {
  std::string room;
  std::string region;
  std::vector<SessionSpec> sessions;
  std::vector<FormationSpec> formations;
  std::optional<model::NetTable> nets;  // Absent: as they are.
};

Result<std::vector<Admission>> admit_all(World& world, const std::string& room,
                                         const std::vector<SessionSpec>& sessions,
                                         const std::string& request_id, const std::string& region);

// Makes the caller's share of the room match. See ownership.h for what that share is.
Result<std::vector<Admission>> set_room_state(World& world, RoomState wanted);

// Puts back what control has lost of the caller's first `writes` writes. See write_counts.h.
Result<std::vector<Admission>> restore_room(World& world, RoomState wanted, std::uint64_t writes,
                                            const std::vector<room::PlayerHistory>& histories);

}  // namespace wilco::control
