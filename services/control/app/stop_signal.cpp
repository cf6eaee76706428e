#include "services/control/app/stop_signal.h"

#include <spdlog/spdlog.h>

#include <csignal>
#include <thread>

#include "libs/telemetry/log.h"

namespace wilco::control {

std::future<void> await_stop_signal() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::promise<void> signalled;
  std::future<void> future = signalled.get_future();
  std::thread([signals, signalled = std::move(signalled)]() mutable {
    int number = 0;
    sigwait(&signals, &number);
    signalled.set_value();
    std::this_thread::sleep_for(std::chrono::seconds(10));
    spdlog::error("ending at once: the database or a file has kept control from stopping for 10 s");
    telemetry::flush_log();
    std::_Exit(1);
  }).detach();
  return future;
}

}  // namespace wilco::control
