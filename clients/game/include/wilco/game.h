#pragma once

// Wilco for a game server. The header below is the reference; it is installed under wilco/game/.

#include "clients/game/game.h"
