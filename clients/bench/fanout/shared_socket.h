#pragma once

#include "clients/bench/fanout/player_socket.h"

namespace wilco::bench {

// Players who have an IPv4 address each, in one /16, can share a socket. The server sees no difference, and
// the one core that stands in for all their machines no longer runs out before the server's does. It needs
// root.
std::unique_ptr<PlayerSocket> share_a_socket(const loop::SocketAddress& peer,
                                             const loop::SocketAddress& from);

}  // namespace wilco::bench
