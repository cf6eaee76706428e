#pragma once

#include <optional>
#include <string>

#include "libs/loop/resolver.h"

namespace wilco::bench {

// Where the servers under test run. By default, anywhere on this host's loopback.
struct Site {
  std::optional<int> cpu;      // They and all their threads run there alone.
  std::optional<int> network;  // The descriptor of a network namespace.
  std::string host = "127.0.0.1";
  std::string interface;  // Toward the players, if they are elsewhere.

  loop::SocketAddress address(std::uint16_t port) const { return loop::parse_literal({host, port}).value(); }
  // Empty if the players share an address.
  std::optional<loop::SocketAddress> address_of_player(std::uint32_t number) const;
};

// Makes two network namespaces and joins them by a veth. The calling thread moves to one, with the threads
// that it starts later; the servers get the other. What the kernel does to receive for the players is done on
// `players_cpu`, as it would be on their own machines. It needs root.
Site across_a_veth(int players_cpu, int servers_cpu);

}  // namespace wilco::bench
