#pragma once

#include "services/control/app/settings.h"

namespace wilco::control {

// The commands `backup` and `restore`.
Status back_up(const ServerSettings& settings);
Status restore(const ServerSettings& settings);

}  // namespace wilco::control
