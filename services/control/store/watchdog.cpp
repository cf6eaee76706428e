#include "services/control/store/watchdog.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <condition_variable>
#include <mutex>
#include <system_error>

namespace wilco::control {

Watchdog::Watchdog(int socket) : socket_(fcntl(socket, F_DUPFD_CLOEXEC, 0)) {
  if (!socket_) throw std::system_error(errno, std::generic_category());
}

void Watchdog::watch(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  while (std::chrono::steady_clock::now() < deadline_.load()) {
    if (stopped.wait_for(lock, stop, std::chrono::milliseconds(250), [&] { return stop.stop_requested(); }))
      return;
  }
  has_fired_ = true;
  shutdown(socket_.get(), SHUT_RDWR);
}

}  // namespace wilco::control
