#pragma once

#include <memory>

#include "clients/sdk/link/network.h"

namespace wilco::link {

// An open path, closed when its last user lets go: a search hands paths on to connections.
class OpenPath {
 public:
  OpenPath(Network& network, Route route, PathId id) : network_(network), route_(std::move(route)), id_(id) {}
  ~OpenPath() { network_.close(id_); }
  OpenPath(const OpenPath&) = delete;
  OpenPath& operator=(const OpenPath&) = delete;

  void send(Bytes datagram) const { network_.send(id_, datagram); }
  const Route& route() const { return route_; }
  PathId id() const { return id_; }

 private:
  Network& network_;
  Route route_;
  PathId id_;
};

using SharedPath = std::shared_ptr<const OpenPath>;

}  // namespace wilco::link
