#pragma once

#include <netinet/in.h>

#include <array>
#include <cstring>

#include "libs/model/basics.h"

namespace wilco::relay {

using MacAddress = std::array<std::uint8_t, 6>;

// Of either family. IPv4 is kept as a dual-stack socket shows it, behind the prefix ::ffff:0:0/96.
class IpAddress {
 public:
  IpAddress() = default;
  IpAddress(int family, const void* address) {
    if (family == AF_INET) {
      std::memcpy(bytes_.data(), kV4Prefix.data(), kV4Prefix.size());
      std::memcpy(bytes_.data() + kV4Prefix.size(), address, sizeof(in_addr));
    } else {
      std::memcpy(bytes_.data(), address, sizeof(in6_addr));
    }
  }

  // `address` may hold a sockaddr_in.
  static IpAddress of(const sockaddr_in6& address) {
    const auto* start = reinterpret_cast<const std::uint8_t*>(&address);
    return {address.sin6_family,
            start + (address.sin6_family == AF_INET ? offsetof(sockaddr_in, sin_addr)
                                                    : offsetof(sockaddr_in6, sin6_addr))};
  }

  bool is_v4() const { return std::memcmp(bytes_.data(), kV4Prefix.data(), kV4Prefix.size()) == 0; }
  std::uint8_t family() const { return is_v4() ? AF_INET : AF_INET6; }
  // Four of them, or sixteen.
  Bytes bytes() const { return Bytes(bytes_).subspan(is_v4() ? kV4Prefix.size() : 0); }
  bool operator==(const IpAddress& other) const {
    return std::memcmp(bytes_.data(), other.bytes_.data(), bytes_.size()) == 0;
  }

 private:
  static constexpr std::array<std::uint8_t, 12> kV4Prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
  std::array<std::uint8_t, 16> bytes_{};
};

// What the kernel picks a route by.
struct Flow {
  IpAddress source;
  IpAddress destination;

  bool operator==(const Flow&) const = default;
};

}  // namespace wilco::relay
