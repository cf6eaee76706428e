#pragma once

#include <cstdint>

#include "libs/crypto/aead.h"

namespace wilco::wire {

// The first byte of a datagram.
enum class PacketType : std::uint8_t { kHello = 1, kAnswer = 2, kWelcome = 3, kUplink = 4, kDownlink = 5 };

// What takes datagrams between a client and a relay.
enum class Carrier : std::uint8_t { kUdp, kTcp };

enum class ConnectionId : std::uint32_t {};

inline constexpr std::size_t kMaxDatagram = 1200;
inline constexpr std::size_t kCounterBytes = 3;
inline constexpr std::size_t kUplinkHeader = 1 + sizeof(ConnectionId) + kCounterBytes;
inline constexpr std::size_t kDownlinkHeader = 1 + kCounterBytes;
inline constexpr std::size_t kMaxUplinkPlaintext = kMaxDatagram - kUplinkHeader - crypto::kTagBytes;
inline constexpr std::size_t kMaxDownlinkPlaintext = kMaxDatagram - kDownlinkHeader - crypto::kTagBytes;

// A downlink plaintext begins with the age of its frames: the time from midway between the first and the last
// to reach the relay until sending, in this unit. Talkers aim at that midpoint.
inline constexpr std::chrono::microseconds kAgeUnit{100};

using Datagram = std::array<std::uint8_t, kMaxDatagram>;

inline bool has_type(Bytes datagram, PacketType type) {
  return !datagram.empty() && datagram[0] == static_cast<std::uint8_t>(type);
}

// The number nearest to `near` whose low `Bits` bits are `low`.
template <int Bits>
constexpr std::int64_t unwrap(std::uint32_t low, std::int64_t near) {
  constexpr std::int64_t kRange = std::int64_t{1} << Bits;
  return near + ((low - near + kRange / 2) & (kRange - 1)) - kRange / 2;
}

}  // namespace wilco::wire
