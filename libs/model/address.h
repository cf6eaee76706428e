#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "libs/model/result.h"

namespace wilco::model {

// A name or an IP literal, and a port.
struct Address {
  std::string host;  // An IPv6 literal has no brackets here.
  std::uint16_t port = 0;

  auto operator<=>(const Address&) const = default;
  bool is_wildcard() const { return host == "0.0.0.0" || host == "::"; }
};

inline constexpr std::size_t kMaxHostBytes = 253;

// Reads HOST:PORT or [IPV6]:PORT. Port 0, "any free port", is allowed.
Result<Address> parse_address(std::string_view text);
std::string to_string(const Address& address);

}  // namespace wilco::model
