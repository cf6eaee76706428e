#include "libs/loop/loop.h"

#include <array>
#include <cerrno>
#include <stdexcept>
#include <string>

#include "libs/loop/host_process.h"

#ifdef _WIN32
#include <timeapi.h>
#else
#include <fcntl.h>
#include <unistd.h>
#endif

namespace wilco::loop {
namespace {

// libuv aborts if it cannot make the pipe that comes with a process's first loop, and leaks what it has
// opened if it runs short later. So it is asked only if there are enough for all.
int probe_descriptors() {
#ifndef _WIN32
  std::array<int, 8> spare{};
  for (int& descriptor : spare) descriptor = open("/", O_RDONLY | O_CLOEXEC);
  const int error = spare.back() < 0 ? errno : 0;
  for (const int descriptor : spare) {
    if (descriptor >= 0) close(descriptor);
  }
  if (error == EMFILE || error == ENFILE) return uv_translate_sys_error(error);
#endif
  return 0;
}

}  // namespace

void check(int status, const char* what) {
  if (status < 0) throw std::runtime_error(std::string(what) + ": " + uv_strerror(status));
}

Loop::Loop() {
  protect_host_process();
  check(probe_descriptors(), "starting an event loop");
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
