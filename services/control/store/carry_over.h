#pragma once

// What a restore does not undo. A backup is older than the state that it replaces, and going back to it must
// not let in again whoever has been shut out since.

#include "services/control/core/state.h"

namespace wilco::control {

// The key as it should be after a restore, if `later` changes it. `restored` is null if the backup lacks it.
// Of another cluster's keys, only the revoking of the very same secret counts.
std::optional<KeyRecord> carried_key(const KeyRecord& later, const KeyRecord* restored, bool same_cluster);

// Puts the mutes, kicks, bans, keys and cluster secrets of `later` into `restored`. Returns how many it
// lacked.
std::size_t carry_over(const State& later, State& restored);

}  // namespace wilco::control
