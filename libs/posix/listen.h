#pragma once

#include <vector>

#include "libs/model/address.h"
#include "libs/posix/descriptor.h"

namespace wilco::posix {

struct ListeningSockets {
  std::vector<Descriptor> sockets;  // Non-blocking, IPv4 first, and never none.
  std::uint16_t port = 0;
};

// Listens for TCP on each of this host's addresses that the name has. "::" takes IPv4 too. The error is the
// bare cause.
Result<ListeningSockets> listen_on(const model::Address& address);

}  // namespace wilco::posix
