#pragma once

#include "libs/model/address.h"
#include "libs/model/basics.h"

namespace wilco::link {

// A way to one relay address, named by the Network.
enum class PathId : std::uint32_t {};

// What a Link needs from the outside. No method may call the Link back before it returns.
class Network {
 public:
  virtual ~Network() = default;

  // Looks the address up afresh, and calls Link::on_path for each way to it: one for each IP address.
  virtual void open(const model::Address& address) = 0;
  virtual void send(PathId path, Bytes datagram) = 0;
  virtual void close(PathId path) = 0;
};

}  // namespace wilco::link
