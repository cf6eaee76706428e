#pragma once

#include <string>

#include "libs/model/address.h"
#include "libs/model/basics.h"
#include "libs/wire/packet.h"

namespace wilco::link {

using wire::Carrier;

struct Route {
  model::Address address;
  Carrier carrier = Carrier::kUdp;

  bool operator==(const Route&) const = default;
};

// One socket to one IP address of a route. The Network names it, and never reuses the name.
enum class PathId : std::uint32_t {};

// What a Link needs from the outside. No method may call the Link back before it returns.
class Network {
 public:
  virtual ~Network() = default;

  // Looks the address up afresh, and calls Link::on_path for each IP address that it has.
  virtual void open(const Route& route) = 0;
  virtual void send(PathId path, Bytes datagram) = 0;
  virtual void close(PathId path) = 0;
  // Why paths have failed, if it knows (a proxy refused, no descriptors), for people.
  virtual std::string diagnosis() const { return {}; }
};

}  // namespace wilco::link
