#pragma once

#include "services/control/app/settings.h"

namespace wilco::control {

Status make_state_dir(const Settings& settings);

// The commands `backup` and `restore`.
Status back_up(const Settings& settings);
Status restore(const Settings& settings);

}  // namespace wilco::control
