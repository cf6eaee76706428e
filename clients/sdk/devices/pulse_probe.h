#pragma once

namespace wilco::devices {

// SDL2 (2.26 and 2.32 alike) crashes as it starts on a PulseAudio that has no default output or input, not
// even its usual dummy: it copies their names, which are then null. So the server is asked first. False if
// there is no PulseAudio, or if the program has compiled in clients/radio/pulse_guard.cpp, which makes SDL
// safe there.
bool pulse_would_crash_sdl();

}  // namespace wilco::devices
