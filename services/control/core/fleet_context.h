#pragma once

#include "services/control/core/clock.h"
#include "services/control/core/event.h"
#include "services/control/core/options.h"
#include "services/control/core/state.h"

namespace wilco::control {

// What an operator should hear of, since the driver last took it.
struct FleetLog {
  std::vector<std::string> warnings;
  std::size_t moves_undone = 0;
};

// What the parts of a Fleet share.
struct FleetContext {
  const Options& options;
  Clock& clock;
  const State& state;
  std::vector<Event>& events;
  FleetLog log;
};

}  // namespace wilco::control
