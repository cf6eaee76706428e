#pragma once

#include "services/control/app/settings.h"

namespace wilco::control {

// The commands `backup` and `restore`.
Status back_up(const Settings& settings);
Status restore(const Settings& settings);

}  // namespace wilco::control
