#include "libs/telemetry/log_output.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <thread>
#include <utility>

namespace wilco::telemetry {
namespace {

constexpr std::size_t kMostQueuedBytes = 8 << 20;

// What cannot be written, to a full disk or a closed pipe, is lost.
void write_to_standard_error(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(STDERR_FILENO, text.data(), text.size());
    if (written > 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (written < 0 && (errno == EAGAIN || errno == EINTR)) {
      pollfd writable{.fd = STDERR_FILENO, .events = POLLOUT};
      poll(&writable, 1, -1);
    } else {
      return;
    }
  }
}

}  // namespace

std::shared_ptr<LogOutput> LogOutput::start() {
  auto output = std::make_shared<LogOutput>();
  struct stat status{};
  output->is_file_ = fstat(STDERR_FILENO, &status) == 0 && S_ISREG(status.st_mode);
  if (output->is_file_) return output;
  // The thread inherits the mask, and so leaves signals to the threads that wait for them.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread([output] { output->run(); }).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return output;
}

bool LogOutput::write(std::string_view line) {
  if (is_file_) {
    write_to_standard_error(line);
    return true;
  }
  const std::lock_guard lock(mutex_);
  if (queued_.size() + line.size() > kMostQueuedBytes) return false;
  queued_ += line;
  changed_.notify_all();
  return true;
}

void LogOutput::flush(Duration patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [&] { return queued_.empty() && !writing_; });
}

void LogOutput::run() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return !queued_.empty(); });
    const std::string lines = std::exchange(queued_, {});
    writing_ = true;
    lock.unlock();
    write_to_standard_error(lines);
    lock.lock();
    writing_ = false;
    changed_.notify_all();
  }
}

}  // namespace wilco::telemetry
