#pragma once

#include <future>

namespace wilco::control {

// Becomes ready at SIGINT or SIGTERM. If the process has not ended 10 s later, because a disk or a name
// server does not answer, it is ended: nothing that was acknowledged depends on a clean stop. Call this
// before any other thread starts.
std::future<void> await_stop_signal();

}  // namespace wilco::control
