#include "tests/unit/realtime/watch.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/prctl.h>

#include <chrono>
#include <csignal>
#include <cstdlib>

namespace {

thread_local wilco::testing::Offences* watched = nullptr;
volatile char dispatch = SYSCALL_DISPATCH_FILTER_ALLOW;
bool watching_system_calls = false;

void count_heap_call() {
  if (watched != nullptr) ++watched->heap_calls;
}

void on_system_call(int /*signal*/) {
  dispatch = SYSCALL_DISPATCH_FILTER_ALLOW;
  ++watched->system_calls;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* old, size_t size);
void* __libc_memalign(size_t alignment, size_t size);
void __libc_free(void* old);

void* malloc(size_t size) noexcept {
  count_heap_call();
  return __libc_malloc(size);
}
void* calloc(size_t count, size_t size) noexcept {
  count_heap_call();
  return __libc_calloc(count, size);
}
void* realloc(void* old, size_t size) noexcept {
  count_heap_call();
  return __libc_realloc(old, size);
}
void* aligned_alloc(size_t alignment, size_t size) noexcept {
  count_heap_call();
  return __libc_memalign(alignment, size);
}
void free(void* old) noexcept {
  count_heap_call();
  __libc_free(old);
}
int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  static const auto kReal =
      reinterpret_cast<int (*)(pthread_mutex_t*)>(dlsym(RTLD_NEXT, "pthread_mutex_lock"));
  if (watched != nullptr) ++watched->locks;
  return kReal(mutex);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace wilco::testing {

bool can_watch_system_calls() {
  std::signal(SIGSYS, on_system_call);
  watching_system_calls = prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, 0L, 0L, &dispatch) == 0;
  Offences clock;
  watch(clock, [] { return std::chrono::steady_clock::now(); });
  watching_system_calls = watching_system_calls && clock.system_calls == 0;
  return watching_system_calls;
}

void watch(Offences& offences, const std::function<void()>& work) {
  watched = &offences;
  if (watching_system_calls) dispatch = SYSCALL_DISPATCH_FILTER_BLOCK;
  work();
  dispatch = SYSCALL_DISPATCH_FILTER_ALLOW;
  watched = nullptr;
}

}  // namespace wilco::testing
