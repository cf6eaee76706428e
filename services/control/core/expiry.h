#pragma once

#include "services/control/core/world.h"

namespace wilco::control {

// Ends idle sessions and empty rooms, and notices connections that are no longer reported.
void expire_idle(World& world);

// Starts every session's and room's time again, after an outage of control.
void restart_expiry_clocks(World& world);

}  // namespace wilco::control
