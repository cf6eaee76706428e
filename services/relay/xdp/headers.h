#pragma once

#include "services/relay/xdp/addresses.h"

namespace wilco::relay {

// Ethernet, IPv6 and UDP.
inline constexpr std::size_t kLongestHeaders = 14 + 40 + 8;

struct Envelope {
  MacAddress own_mac;
  MacAddress next_hop;
  Flow flow;
  std::uint16_t source_port;
  std::uint16_t destination_port;
  std::uint16_t serial;  // Tells apart the fragments that a router may cut from IPv4 packets.
};

// Writes them in the kLongestHeaders bytes before `payload`, and returns the whole Ethernet frame.
Bytes prepend_headers(const Envelope& envelope, MutableBytes payload);

}  // namespace wilco::relay
