#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>

#include "libs/model/basics.h"

namespace wilco::telemetry {

// Standard error, such that a reader who stops reading stops nothing else. A pipe, socket or terminal is
// written by a thread of its own, from a queue of bounded size.
class LogOutput {
 public:
  // The thread shares it, and is never joined: it may be stuck in a write.
  static std::shared_ptr<LogOutput> start();

  // False if the queue is full, and the line is dropped.
  bool write(std::string_view line);
  // Waits for the queue to empty, but for no longer than that.
  void flush(Duration patience);

 private:
  [[noreturn]] void run();

  bool is_file_ =
      false;  // A file has no reader to wait for, so it is written at once and a crash loses nothing.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string queued_;
  bool writing_ = false;
};

}  // namespace wilco::telemetry
