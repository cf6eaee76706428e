#pragma once

// For programs, not the SDK: it is POSIX only.

#include <sys/resource.h>

#include <cstddef>

namespace wilco::loop {

// Lifts the soft limit on open files, often 1024, to the hard one. Returns the limit.
inline std::size_t raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

}  // namespace wilco::loop
