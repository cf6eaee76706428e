#pragma once

#include "libs/dsp/tape.h"

namespace wilco::capture {

// What the speakers play, as far as the SDK knows. Each tape has its own delay and gain on the way there.
struct EchoReferences {
  const dsp::Tape& mixed;  // The SDK's own output.
  const dsp::Tape& taken;  // The sum of the talkers that the game took to play them itself.
  const dsp::Tape& game;   // All of the game's output. While it advances, it replaces the other two.
};

}  // namespace wilco::capture
