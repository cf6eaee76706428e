#pragma once

#include <set>

#include "services/control/core/records.h"
#include "services/control/store/identity.h"

namespace wilco::control {

inline constexpr std::chrono::days kCertificateLifetime{90};

// A new CA and key seed.
Identity make_identity();

// A server's certificate chain and private key, as PEM, which TLS is known to accept.
struct KeyPair {
  std::string chain;
  std::string key;
  std::chrono::sys_seconds valid_from;
  std::chrono::sys_seconds expires;

  bool is_valid_at(std::chrono::sys_seconds time) const { return valid_from <= time && time < expires; }
};

// For these DNS names and IP addresses, with a new key.
KeyPair issue_certificate(const Identity& identity, const std::set<std::string>& names);

// The error names the flag whose file is at fault.
Result<KeyPair> key_pair_from(std::string chain, std::string key);

}  // namespace wilco::control
