#pragma once

#include "libs/room/formations.h"
#include "services/control/core/world.h"

namespace wilco::control {

using room::FormationSpec;

// Each replaces its namesake, members included.
Status update_formations(World& world, const std::string& room, const std::vector<FormationSpec>& formations,
                         const std::vector<std::string>& remove);

}  // namespace wilco::control
