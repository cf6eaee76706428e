#pragma once

#include <uv.h>

#include "libs/model/basics.h"

namespace wilco::loop {

inline Time now() { return std::chrono::steady_clock::now(); }

// Throws if a libuv call failed that only a lack of resources can fail.
void check(int status, const char* what);

// A libuv loop. It and its handles belong to one thread at a time, and it outlives them.
class Loop {
 public:
  Loop();
  ~Loop();
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  void run() { uv_run(&loop_, UV_RUN_DEFAULT); }
  void stop() { uv_stop(&loop_); }
  uv_loop_t* get() { return &loop_; }

 private:
  uv_loop_t loop_{};
};

}  // namespace wilco::loop
