#pragma once

#include "services/control/app/metrics.h"

namespace wilco::control {

// Serves StreamPositions. End the call before `world` goes.
void serve_positions(const CallPtr& call, World& world, ControlMetrics& metrics);

}  // namespace wilco::control
