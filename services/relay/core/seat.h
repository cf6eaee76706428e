#pragma once

#include <memory>

#include "services/relay/core/briefer.h"
#include "services/relay/core/client_connection.h"

namespace wilco::relay {

class HostedRoom;

// A proven hello, until the first packet under its keys.
struct PendingHandshake : Hook<PendingHandshake> {
  Seat& seat;
  crypto::Key psk{};
  Origin origin;
  Path path;
  // Both are empty while it waits its turn for the key exchange.
  std::unique_ptr<ClientConnection> connection;
  ByteVector welcome;
};

// The relay's side of a session: the client that holds it, and one that is about to.
struct Seat {
  HostedRoom& room;
  const routing::Member& member;
  std::unique_ptr<ClientConnection> connection;
  std::unique_ptr<PendingHandshake> handshake;
  std::unique_ptr<Briefer> briefer;  // Of the last client to connect, if any has.
  std::optional<std::uint64_t> displaced_instance;
};

}  // namespace wilco::relay
