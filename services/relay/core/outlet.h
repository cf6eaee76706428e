#pragma once

#include <array>

#include "libs/model/report.h"
#include "libs/wire/packet.h"

namespace wilco::relay {

// The least that a carrier may limit datagrams to. Any one record fits in it.
inline constexpr std::uint16_t kLeastDatagramLimit = 1040;

// Where a datagram came from, and so where a reply goes. Only the carrier's transport knows what the bytes
// mean.
struct Path {
  std::array<std::uint8_t, 45> bytes{};
  wire::Carrier carrier = wire::Carrier::kUdp;
  std::uint16_t max_datagram = wire::kMaxDatagram;  // From kLeastDatagramLimit to wire::kMaxDatagram.

  bool operator==(const Path&) const = default;
};

// Everything that leaves an Engine. It may not call the Engine back.
class Outlet {
 public:
  virtual ~Outlet() = default;

  // Where to build the next datagram, so that it is sealed straight into the transport's batch.
  virtual wire::Datagram& buffer() = 0;
  virtual void send(const Path& path, std::size_t size) = 0;
  virtual void report(const model::SessionEvent& event) = 0;
};

}  // namespace wilco::relay
