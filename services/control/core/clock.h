#pragma once

#include "services/control/core/records.h"

namespace wilco::control {

// The time, and the counters of this term.
struct Clock {
  Time now{};
  WallTime wall{};
  std::uint64_t term = 0;
  std::uint64_t revisions = 0;
  std::uint64_t epochs = 0;

  model::Revision published() const { return model::stamp<model::Revision>(term, revisions); }
  model::Revision upcoming() const { return model::stamp<model::Revision>(term, revisions + 1); }
  model::Epoch new_epoch() { return model::stamp<model::Epoch>(term, ++epochs); }
};

}  // namespace wilco::control
