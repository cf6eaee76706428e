#pragma once

#include <mutex>
#include <thread>
#include <vector>

#include "libs/loop/handles.h"

namespace wilco::sdk {

// A thread with an event loop, which runs tasks in the order they were posted.
class Worker {
 public:
  Worker();
  ~Worker();

  void post(loop::Callback task);
  // Waits for it, and passes on what it throws.
  void run(const loop::Callback& task);
  // Only for use inside tasks.
  loop::Loop& loop() { return loop_; }

 private:
  void run_posted();

  loop::Loop loop_;
  std::mutex mutex_;
  std::vector<loop::Callback> posted_;
  loop::Wakeup wakeup_;
  std::thread thread_;
};

}  // namespace wilco::sdk
