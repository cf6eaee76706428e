#include "libs/loop/host_process.h"

#include <fcntl.h>
#include <uv.h>

#ifndef _WIN32
#include <unistd.h>
#endif

#include <cstdlib>
#include <mutex>

namespace wilco::loop {

#ifdef _WIN32

void protect_host_process() {
  static std::once_flag once;
  std::call_once(once, [] {
    HMODULE module = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       reinterpret_cast<LPCWSTR>(&once), &module);
    const UINT error_mode = GetErrorMode();
    const _invalid_parameter_handler handler = _get_invalid_parameter_handler();
    uv_hrtime();  // Any call makes libuv set itself up.
    _set_invalid_parameter_handler(handler);
    SetErrorMode(error_mode);
  });
}

#else

void protect_host_process() {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(standard, F_GETFD) >= 0) continue;
    // It gets the lowest free number. A child process sees it closed, as the host meant.
    int placeholder = open("/dev/null", (standard == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
    if (placeholder < 0) placeholder = open("/", O_RDONLY | O_CLOEXEC);
    if (placeholder > STDERR_FILENO) close(placeholder);
  }
}

#endif

}  // namespace wilco::loop
