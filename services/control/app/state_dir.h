#pragma once

#include "services/control/app/settings.h"

namespace wilco::control {

Status make_state_dir(const Settings& settings);

// Control leaves a note in its folder while it runs on another database than the default. Forgetting
// --database would otherwise start it on an old or empty one, which its relays would then obey.
Status refuse_if_moved(const Settings& settings);
Status note_whether_moved(const Settings& settings);

}  // namespace wilco::control
