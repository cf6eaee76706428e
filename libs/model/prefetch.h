#pragma once

#include <cstddef>
#include <cstdint>

namespace wilco {

inline constexpr std::size_t kCacheLine = 64;

inline void prefetch(const void* start, std::size_t size) {
  const auto* bytes = static_cast<const std::uint8_t*>(start);
  for (std::size_t at = 0; at < size; at += kCacheLine) __builtin_prefetch(bytes + at);
  if (size > 0) __builtin_prefetch(bytes + size - 1);
}

}  // namespace wilco
