#pragma once

#include <memory>

#include "clients/sdk/link/link.h"

namespace wilco::sdk {

// The host's network, as a ClientSession sees it: sockets, a browser's data channels, or a simulation.
class NetworkFactory {
 public:
  virtual ~NetworkFactory() = default;

  // Paths for one room's link, which is not constructed yet. The host gives what arrives on them to `link`,
  // and then polls the ClientSession. The link is destroyed first.
  virtual std::unique_ptr<link::Network> make_network(link::Link& link) = 0;
};

}  // namespace wilco::sdk
