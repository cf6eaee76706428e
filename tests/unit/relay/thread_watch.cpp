#include "tests/unit/relay/thread_watch.h"

#include <dlfcn.h>
#include <pthread.h>

#include <algorithm>

namespace wilco::testing {

thread_local ThreadWatch* watching = nullptr;

namespace {

void note_allocation() {
  if (watching != nullptr) ++watching->allocations;
}

template <typename Lock>
int note_and_take(const char* name, Lock* lock) {
  if (watching != nullptr) {
    auto& locks = watching->locks;
    const auto slot =
        std::ranges::find_if(locks, [&](const void* known) { return known == nullptr || known == lock; });
    if (slot != locks.end()) *slot = lock;
  }
  return reinterpret_cast<int (*)(Lock*)>(dlsym(RTLD_NEXT, name))(lock);
}

}  // namespace
}  // namespace wilco::testing

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
#pragma GCC visibility push(default)
extern "C" {

void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

void* malloc(std::size_t size) noexcept {
  wilco::testing::note_allocation();
  return __libc_malloc(size);
}
void* calloc(std::size_t count, std::size_t size) noexcept {
  wilco::testing::note_allocation();
  return __libc_calloc(count, size);
}
void* realloc(void* block, std::size_t size) noexcept {
  wilco::testing::note_allocation();
  return __libc_realloc(block, size);
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  wilco::testing::note_allocation();
  return __libc_memalign(alignment, size);
}
int pthread_mutex_lock(pthread_mutex_t* lock) noexcept {
  return wilco::testing::note_and_take(__func__, lock);
}
int pthread_rwlock_rdlock(pthread_rwlock_t* lock) noexcept {
  return wilco::testing::note_and_take(__func__, lock);
}
int pthread_rwlock_wrlock(pthread_rwlock_t* lock) noexcept {
  return wilco::testing::note_and_take(__func__, lock);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
