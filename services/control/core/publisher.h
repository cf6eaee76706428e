#pragma once

#include "services/control/core/world.h"

namespace wilco::control {

struct RelayFeed {
  std::string relay;
  model::Feed feed;
};

// What each relay is owed: at most one feed each. While changes are unsaved, only positions and heartbeats.
// `new_revision` starts a revision even if nothing has changed.
std::vector<RelayFeed> publish(World& world, bool new_revision);

}  // namespace wilco::control
