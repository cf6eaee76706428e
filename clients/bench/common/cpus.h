#pragma once

#include <ctime>

#include "libs/model/basics.h"

namespace wilco::bench {

// Those that this thread may run on.
std::vector<int> usable_cpus();
// Threads that it starts later inherit this.
void pin_this_thread(int cpu);
Duration cpu_time_of(clockid_t clock);
// Of the core that this thread is on, since the machine started.
Duration idle_time_of_this_cpu();

}  // namespace wilco::bench
