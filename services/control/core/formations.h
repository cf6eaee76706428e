#pragma once

#include "services/control/core/world.h"

namespace wilco::control {

struct FormationSpec {
  model::Formation formation;
  std::vector<std::string> members;
};

// Each replaces its namesake, members included.
Status update_formations(World& world, const std::string& room, const std::vector<FormationSpec>& formations,
                         const std::vector<std::string>& remove);

// Replaces and removes formations, and checks the tree. Members are left to the caller.
Status reshape_formations(World& world, Room& room, const std::vector<FormationSpec>& formations,
                          const std::vector<std::string>& remove);

// The formation of each member. Refuses a player who is listed in two.
Result<ByName<std::string>> formations_by_member(const std::vector<FormationSpec>& formations);

// For sessions as they come and go.
Status ensure_formation(World& world, Room& room, const std::string& id);
void drop_if_abandoned(World& world, Room& room, const std::string& id);
void give_up_anchors(World& world, Room& room, const std::string& player, const std::string& except);

}  // namespace wilco::control
