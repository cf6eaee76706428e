#pragma once

#include <cstdio>
#include <cstdlib>

namespace wilco::model {

[[noreturn]] inline void fail_check(const char* file, int line, const char* invariant) {
  static_cast<void>(std::fprintf(stderr, "wilco: %s:%d: broken invariant: %s\n", file, line, invariant));
  std::abort();
}

}  // namespace wilco::model

// Stops the program, in release builds too, where going on would be undefined behaviour. It is for the
// program's own invariants: bad input is an error value.
#define WILCO_CHECK(condition, invariant) \
  ((condition) ? static_cast<void>(0) : ::wilco::model::fail_check(__FILE__, __LINE__, invariant))
