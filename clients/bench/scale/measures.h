#pragma once

#include "clients/bench/scale/timings.h"
#include "clients/bench/scale/world.h"

namespace wilco::bench {

// Every RPC of the game and admin services. Throws if it has left one out.
void time_rpcs(World& world, Timings& timings);
// wilcoctl, scrapes and restarts.
void time_programs(World& world, Timings& timings);
// Joining, a drain and a failover, with `factor` times 384 connected clients. Each may hold five sockets.
void time_clients(int factor, Timings& timings);
// The C++ and C APIs, with `factor` times 3 talkers, 20 sounds and 100 players' volumes. At most 10 times.
void time_sdk_calls(int factor, Timings& timings);

}  // namespace wilco::bench
