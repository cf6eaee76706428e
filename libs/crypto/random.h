#pragma once

#include <type_traits>

#include "libs/model/basics.h"

namespace wilco::crypto {

// Cores take their randomness through this, so that a simulation can seed it.
class Random {
 public:
  virtual ~Random() = default;
  virtual void fill(MutableBytes out) = 0;

  template <typename T>
    requires std::is_trivially_copyable_v<T>
  T next() {
    T value{};
    fill({reinterpret_cast<std::uint8_t*>(&value), sizeof value});
    return value;
  }
};

// OpenSSL's generator. Safe on any thread.
Random& system_random();

}  // namespace wilco::crypto
