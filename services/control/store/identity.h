#pragma once

#include <string>

namespace wilco::control {

// What the replicas share, and that never changes.
struct Identity {
  std::string ca_certificate;  // PEM.
  std::string ca_key;          // PEM.
  std::string key_seed;        // The first admin, game and relay keys are derived from it.

  bool operator==(const Identity&) const = default;
};

}  // namespace wilco::control
