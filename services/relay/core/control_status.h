#pragma once

#include "libs/model/basics.h"

namespace wilco::relay {

// How far a worker can trust that control has told it everything.
struct ControlStatus {
  // Since when control has been out of reach, or unsure that it still leads. kNever while all is well.
  Time lost_at = kNever;
  // The last feed. A leader that is unsure of its lease goes on sending them.
  Time fed_at{};
  // When the worker last ran again after standing still for long enough that control may have given it up.
  Time resumed_at{};

  bool is_lost() const { return lost_at != kNever; }
};

}  // namespace wilco::relay
