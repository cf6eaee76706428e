#pragma once

#include "services/relay/core/delivery.h"
#include "services/relay/core/tombstones.h"

namespace wilco::relay {

// A room's seats, and the coming and going of their clients. A seat is empty, or has a connection; either way
// it may also have a pending handshake, whose first packet makes it the connection. Invariant: a member talks
// and listens only while its seat has a connection, and the Context lists every connection that has keys.
class Seats {
 public:
  using Reporter = std::function<void(model::SessionEvent::Kind, const routing::Member&)>;

  Seats(Context& context, routing::Router& router, Delivery& delivery, Reporter report)
      : context_(context), router_(router), delivery_(delivery), report_(std::move(report)) {}
  ~Seats();
  Seats(const Seats&) = delete;
  Seats& operator=(const Seats&) = delete;

  void add(HostedRoom& room, const routing::Member& member);
  // Removes the sessions that the update ends, or that a snapshot leaves out, and tells their clients why.
  void end_sessions(const model::RoomUpdate& update, Time now);
  // Tells every client that the room has closed.
  void close_all();

  // Makes the seat's pending handshake its connection.
  void promote(Seat& seat, Time now);
  void disconnect(Seat& seat, Time now);
  void drop_handshake(Seat& seat);

  Seat* find(const routing::Member* member) const {
    return member == nullptr ? nullptr : seats_[member->index].get();
  }
  const Tombstones& tombstones() const { return tombstones_; }
  void for_each_connection(auto&& visit) const {
    for (const auto& seat : seats_) {
      if (seat && seat->connection) visit(*seat->connection);
    }
  }

 private:
  void remove(const std::vector<model::EndedSession>& endings, Time now);
  void retire_keys(ClientConnection& old, Time now);
  void release_connection(Seat& seat);
  void send_close(ClientConnection& connection, model::CloseReason reason, std::string_view message);

  Context& context_;
  routing::Router& router_;
  Delivery& delivery_;
  Reporter report_;
  std::vector<std::unique_ptr<Seat>> seats_;  // By member. Null where one has gone.
  Tombstones tombstones_;
};

}  // namespace wilco::relay
