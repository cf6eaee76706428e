#pragma once

#include "libs/room/model.h"

namespace wilco::room {

struct FormationSpec {
  model::Formation formation;
  std::vector<std::string> members;
};

// Each replaces its namesake, members included.
Status update_formations(Model& room, const std::vector<FormationSpec>& formations,
                         const std::vector<std::string>& remove);

// Replaces and removes formations, and checks the tree. Members are left to the caller.
Status reshape_formations(Model& room, const std::vector<FormationSpec>& formations,
                          const std::vector<std::string>& remove);

// The formation of each member. Refuses a player who is listed in two.
Result<ByName<std::string>> formations_by_member(const std::vector<FormationSpec>& formations);

// Stores a session. A formation that it names comes to be, and one that it alone had named goes.
void put_member(Model& room, model::Session session);
void drop_if_abandoned(Model& room, const std::string& formation);

Error no_session(const std::string& room, const std::string& player);

}  // namespace wilco::room
