#pragma once

#include "clients/bench/audio/client_room.h"
#include "clients/bench/audio/speech.h"

namespace wilco::bench {

// Milliseconds from a sample's capture at one client to its playing at another, found by matching the audio.
// One figure for each of five phases between the two sound cards. A block is pushed when its last sample has
// been captured, and pulled when its first is due to play, so the 10 ms of a block count once.
std::vector<double> client_delays(ClientRoom& room, bool noise_filter, const Pcm& speech);

}  // namespace wilco::bench
