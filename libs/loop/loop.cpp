#include "libs/loop/loop.h"

#include <stdexcept>
#include <string>

#ifdef _WIN32
#include <timeapi.h>
#endif

namespace wilco::loop {

void check(int status, const char* what) {
  if (status < 0) throw std::runtime_error(std::string(what) + ": " + uv_strerror(status));
}

Loop::Loop() {
  check(uv_loop_init(&loop_), "uv_loop_init");
#ifdef _WIN32
  timeBeginPeriod(1);  // Else timers fire on a 15.6 ms tick, which listeners would get as jitter.
#endif
}

Loop::~Loop() {
  // Closed handles are freed, and requests finish, only as the loop turns.
  while (uv_loop_close(&loop_) == UV_EBUSY) uv_run(&loop_, UV_RUN_ONCE);
#ifdef _WIN32
  timeEndPeriod(1);
#endif
}

}  // namespace wilco::loop
