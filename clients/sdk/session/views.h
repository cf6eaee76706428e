#pragma once

// What the game is shown of a ClientSession's state.

#include "clients/sdk/session/controls.h"
#include "clients/sdk/session/exchange.h"
#include "clients/sdk/session/net_choice.h"
#include "clients/sdk/session/session_state.h"

namespace wilco::sdk {

Hud make_hud(SessionState state, const Settings& settings, const PlayerControls& controls,
             const Exchange& exchange);
std::vector<Net> to_public(NetList nets);
// Adds what pull() has counted.
Stats with_playout(Stats stats, const Exchange& exchange);

}  // namespace wilco::sdk
