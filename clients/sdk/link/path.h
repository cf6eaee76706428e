#pragma once

#include <memory>

#include "clients/sdk/link/network.h"

namespace wilco::link {

// An open path, closed when its last user lets go: a search hands paths on to connections.
class Path {
 public:
  Path(Network& network, Route route, PathId id) : network_(network), route_(std::move(route)), id_(id) {}
  ~Path() { network_.close(id_); }
  Path(const Path&) = delete;
  Path& operator=(const Path&) = delete;

  void send(Bytes datagram) const { network_.send(id_, datagram); }
  const Route& route() const { return route_; }
  PathId id() const { return id_; }

 private:
  Network& network_;
  Route route_;
  PathId id_;
};

using SharedPath = std::shared_ptr<const Path>;

}  // namespace wilco::link
