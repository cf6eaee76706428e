#include "libs/loop/handles.h"

#include <algorithm>

namespace wilco::loop {
namespace {

template <typename Uv, typename... Ignored>
void run_callback(Uv* handle, Ignored... /*details*/) {
  (*static_cast<Callback*>(handle->data))();
}

}  // namespace

Timer::Timer(Loop& loop, Callback callback)
    : callback_(std::move(callback)), handle_(loop, &callback_, uv_timer_init) {}

void Timer::set(Time deadline) {
  if (deadline == kNever) {
    uv_timer_stop(handle_.get());
    return;
  }
  uv_update_time(handle_.get()->loop);
  const Time current = now();
  const auto wait = std::chrono::ceil<std::chrono::milliseconds>(std::max(deadline, current) - current);
  // Before 1.45, libuv runs a timer that re-arms itself with 0 without ever polling for I/O.
  uv_timer_start(handle_.get(), run_callback<uv_timer_t>, std::max<std::uint64_t>(wait.count(), 1), 0);
}

Wakeup::Wakeup(Loop& loop, Callback callback)
    : callback_(std::move(callback)), handle_(loop, &callback_, uv_async_init, run_callback<uv_async_t>) {}

Signal::Signal(Loop& loop, int number, Callback callback)
    : callback_(std::move(callback)), handle_(loop, &callback_, uv_signal_init) {
  check(uv_signal_start(handle_.get(), run_callback<uv_signal_t, int>, number), "uv_signal_start");
}

}  // namespace wilco::loop
