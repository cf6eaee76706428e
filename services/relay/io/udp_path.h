#pragma once

#include <netinet/in.h>

#include <cstring>

#include "services/relay/core/outlet.h"

namespace wilco::relay {

// What the bytes of a Path are, when its carrier is UDP.
struct UdpPath {
  sockaddr_in6 peer;  // Or a sockaddr_in.
  in6_addr local;     // With a sockaddr_in, the address takes the first four bytes.
  bool has_local;

  static UdpPath from(const Path& path);
  Path to_path() const;
};

inline constexpr std::size_t kUdpPathBytes = offsetof(UdpPath, has_local) + 1;
static_assert(kUdpPathBytes <= sizeof(Path::bytes));

inline UdpPath UdpPath::from(const Path& path) {
  UdpPath udp{};
  std::memcpy(&udp, path.bytes.data(), kUdpPathBytes);
  return udp;
}

inline Path UdpPath::to_path() const {
  Path path;
  std::memcpy(path.bytes.data(), this, kUdpPathBytes);
  return path;
}

}  // namespace wilco::relay
