#pragma once

#include "services/control/store/database.h"

namespace wilco::control {

inline constexpr std::chrono::days kCertificateLifetime{90};

// A new CA and key seed.
Identity make_identity();

// A new private key, then its certificate for these DNS names and IP addresses, as PEM.
std::string issue_certificate(const Identity& identity, const std::set<std::string>& names);

// Whether both are PEM, and the key is the certificate's.
Status check_key_pair(const std::string& certificate, const std::string& key);

}  // namespace wilco::control
