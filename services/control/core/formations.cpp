#include "services/control/core/formations.h"

#include "services/control/core/budget.h"
#include "services/control/core/rooms.h"
#include "services/control/core/stored_room.h"

namespace wilco::control {

Status update_formations(World& world, const std::string& room, const std::vector<FormationSpec>& formations,
                         const std::vector<std::string>& remove) {
  const auto found = find_room(world, room);
  WILCO_TRY(found);
  const RoomCounts counts(world, **found);
  WILCO_TRY(counts.check(std::max(formations.size(), remove.size()), 0));
  StoredRoom stored(world, **found);
  WILCO_TRY(room::update_formations(stored, formations, remove));
  return counts.check();
}

}  // namespace wilco::control
