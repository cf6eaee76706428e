#pragma once

// The map's sounds, computed so that the program needs no files.

#include "wilco/audio.h"

namespace wilco::radio {

sdk::Sound clock_loop();
sdk::Sound dice_roll();
sdk::Sound music_loop();

}  // namespace wilco::radio
