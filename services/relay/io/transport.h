#pragma once

#include <functional>

#include "services/relay/core/outlet.h"

namespace wilco::relay {

using Receiver = std::function<void(const Path& path, Bytes datagram, Time now)>;

// Datagrams in and out, in batches.
class DatagramTransport {
 public:
  virtual ~DatagramTransport() = default;

  // Reads until nothing is waiting or about `limit` have come, and returns how many did.
  virtual std::size_t receive(const Receiver& receiver, std::size_t limit) = 0;

  // As in Outlet. A datagram may wait until flush().
  virtual wire::Datagram& buffer() = 0;
  virtual void send(const Path& path, std::size_t size) = 0;
  virtual void flush() = 0;
  // Whether some are waiting still, for another flush() soon.
  virtual bool has_backlog() const { return false; }
};

}  // namespace wilco::relay
