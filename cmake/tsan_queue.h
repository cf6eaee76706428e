#pragma once

// ThreadSanitizer cannot see readerwriterqueue's fences, and the queue describes them to it only under Clang.
// This is included ahead of every C++ file in a GCC build with that sanitizer.

#include <sanitizer/tsan_interface.h>

inline int wilco_queue_fence = 0;
#define AE_TSAN_ANNOTATE_RELEASE() __tsan_release(&wilco_queue_fence)
#define AE_TSAN_ANNOTATE_ACQUIRE() __tsan_acquire(&wilco_queue_fence)
