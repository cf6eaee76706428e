#pragma once

// Commands on many sessions at once.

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

Result<std::vector<Admission>> set_room_state(World& world, RoomState wanted);

}  // namespace wilco::control
