#pragma once

#include <functional>

namespace wilco::testing {

struct Offences {
  int heap_calls = 0;
  int locks = 0;
  int system_calls = 0;  // They are not carried out.
};

// Whether the kernel can report system calls (Linux 5.11), and serves the clock without one.
bool can_watch_system_calls();

// Adds what `work` does, on this thread and in any library, to `offences`.
void watch(Offences& offences, const std::function<void()>& work);

}  // namespace wilco::testing
