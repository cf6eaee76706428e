#pragma once

// A room in the form that relays take. The worker and the epoch are left to the caller.

#include "services/control/core/world.h"

namespace wilco::control {

model::RoomUpdate room_snapshot(const World& world, const Room& room, const RoomDelta& delta);
model::RoomUpdate room_changes(const World& world, const Room& room, const RoomDelta& delta,
                               bool takes_memberships);

}  // namespace wilco::control
