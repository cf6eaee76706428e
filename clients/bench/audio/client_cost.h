#pragma once

#include "clients/bench/audio/client_room.h"
#include "clients/bench/audio/speech.h"

namespace wilco::bench {

struct ClientLoad {
  bool sending = false;  // With a key down, and speakers that echo into the microphone.
  int talkers = 0;
  bool radio_effect = true;
  int sounds = 0;  // Placed, looping, and moved 50 times a second.
};

// The share of one core that a client uses: its worker thread, and the time inside its calls. Throws if the
// frames that it sent or heard fall short of the load.
double client_cost(ClientRoom& room, const ClientLoad& load, const Pcm& speech, std::size_t seconds);

}  // namespace wilco::bench
