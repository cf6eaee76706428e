#pragma once

#include <set>

#include "clients/sdk/link/link.h"
#include "tests/sim/world/bad_link.h"
#include "tests/sim/world/world.h"

namespace wilco::sim {

// The sockets of one Link, behind a bad link.
class ClientNetwork : public link::Network {
 public:
  ClientNetwork(World& world, const LinkProfile& profile);
  ~ClientNetwork() override;

  // Calls the Link, and does whatever its owner must do afterwards.
  virtual void act(const std::function<void(link::Link&, Time)>& action) = 0;

  // A NAT gives every socket a new port.
  void rebind();
  // The sockets that are open go dead, as when the machine changes network.
  void change_network();
  void carry_down(std::uint32_t port, wire::Carrier carrier, Bytes datagram);
  bool uses_tcp() const;

  std::uint32_t id() const { return id_; }

  BadLink up;
  BadLink down;
  bool udp_blocked = false;
  std::set<model::Address> cannot_reach;    // Both ways.
  std::set<model::Address> cannot_hear;     // Only what comes from there is lost.
  std::set<model::Address> cannot_send_to;  // Only what goes there is lost.
  // What it sends to an address is lost for this long after its first try there. Set it once it has joined.
  Duration slow_to_move{};
  std::function<void(Bytes)> on_send;

 protected:
  // Acts at `when`, if this object still exists.
  void schedule(Time when, std::function<void(link::Link&, Time)> action);

 private:
  struct Socket {
    link::Route route;
    std::uint32_t port = 0;  // 0 is dead.
  };

  void open(const link::Route& route) override;
  void send(link::PathId path, Bytes datagram) override;
  void close(link::PathId path) override { sockets_.erase(path); }

  std::vector<Time> arrivals(BadLink& direction, wire::Carrier carrier) const;

  World& world_;
  std::uint32_t id_;
  std::map<link::PathId, Socket> sockets_;
  std::map<model::Address, Time> reachable_at_;
  std::uint32_t last_number_ = 0;
};

}  // namespace wilco::sim
