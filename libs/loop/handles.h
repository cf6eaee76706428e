#pragma once

#include <functional>

#include "libs/loop/loop.h"

namespace wilco::loop {

// Owns a libuv handle. libuv touches a handle until its close callback, so it lives on the heap and is
// freed there. No callback comes after the destructor.
template <typename Uv>
class Handle {
 public:
  // `init` is uv_timer_init or the like, called with the loop, the handle and `args`.
  Handle(Loop& loop, void* owner, auto init, auto... args) : uv_(new Uv{}) {
    const int status = init(loop.get(), uv_, args...);
    if (status < 0) {
      delete uv_;
      uv_ = nullptr;
      check(status, "creating a libuv handle");
    } else {
      uv_->data = owner;
    }
  }
  ~Handle() {
    uv_->data = nullptr;
    uv_close(base(), [](uv_handle_t* handle) { delete reinterpret_cast<Uv*>(handle); });
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  Uv* get() const { return uv_; }
  uv_handle_t* base() const { return reinterpret_cast<uv_handle_t*>(uv_); }

 private:
  Uv* uv_;
};

using Callback = std::function<void()>;

// Fires once. It ticks in milliseconds, and rounds up.
class Timer {
 public:
  Timer(Loop& loop, Callback callback);
  // Replaces the deadline. kNever stops it.
  void set(Time deadline);

 private:
  Callback callback_;
  Handle<uv_timer_t> handle_;
};

// Runs the callback on the loop's thread. Calls that come close together may be merged.
class Wakeup {
 public:
  Wakeup(Loop& loop, Callback callback);
  // From any thread, while this object lives. It makes a system call.
  void notify() { uv_async_send(handle_.get()); }

 private:
  Callback callback_;
  Handle<uv_async_t> handle_;
};

class Signal {
 public:
  Signal(Loop& loop, int number, Callback callback);

 private:
  Callback callback_;
  Handle<uv_signal_t> handle_;
};

}  // namespace wilco::loop
