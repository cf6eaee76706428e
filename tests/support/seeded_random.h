#pragma once

#include <random>

#include "libs/crypto/random.h"

namespace wilco::testing {

class SeededRandom final : public crypto::Random {
 public:
  explicit SeededRandom(std::uint64_t seed) : engine_(seed) {}

  void fill(MutableBytes out) override {
    for (std::uint8_t& byte : out) byte = static_cast<std::uint8_t>(engine_() >> 32);
  }
  // From 0 to count - 1.
  std::size_t below(std::size_t count) { return engine_() % count; }
  double unit() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  bool chance(double probability) { return unit() < probability; }
  Duration up_to(Duration longest) { return std::chrono::round<Duration>(longest * unit()); }
  const auto& pick(const auto& items) { return items[below(std::size(items))]; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace wilco::testing
