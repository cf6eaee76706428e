#pragma once

#include <string>

#include "services/relay/core/token_bucket.h"

namespace wilco::relay {

struct EngineSettings {
  std::string name;
  Duration max_hold = std::chrono::milliseconds(10);
  int frame_rate_limit = 52;
};

// Bounds what a connected client can make a worker do, well above anything that a real one sends.
inline Rate packet_rate(const EngineSettings& settings) {
  return Rate::per_second(2 * settings.frame_rate_limit + 200, 400);
}

}  // namespace wilco::relay
