#pragma once

#include <array>
#include <cstddef>

namespace wilco::testing {

// What one thread does while `watching` points here, in this program and in every library.
struct ThreadWatch {
  std::size_t allocations = 0;
  std::array<const void*, 64> locks{};  // The distinct ones that it took; the rest are null.
};

extern thread_local ThreadWatch* watching;

}  // namespace wilco::testing
