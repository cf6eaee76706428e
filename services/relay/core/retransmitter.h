#pragma once

#include "services/relay/core/client_connection.h"

namespace wilco::relay {

// Puts the chunks of reliable messages on downlinks, again and again until they are acknowledged.
class Retransmitter {
 public:
  explicit Retransmitter(Bundler& bundler) : bundler_(bundler) {}

  void send(ClientConnection& connection, const auto& message, Time now) {
    connection.sender().send(message);
    send_due(connection, now);
  }

  void send_due(ClientConnection& connection, Time now) {
    while (const auto chunk = connection.sender().next_chunk(now)) {
      bundler_.add(connection.downlink(), *chunk, now);
      bundler_.queue_ready(connection.downlink(), now);
    }
    unlink<AwaitingAck>(connection);
    if (!connection.sender().is_idle()) unacknowledged_.push_back(connection);
  }

  void poll(Time now) {
    HookedList<ClientConnection, AwaitingAck> waiting;
    waiting.swap(unacknowledged_);
    while (!waiting.empty()) send_due(waiting.front(), now);
  }

  bool is_idle() const { return unacknowledged_.empty(); }

 private:
  Bundler& bundler_;
  HookedList<ClientConnection, AwaitingAck> unacknowledged_;
};

}  // namespace wilco::relay
