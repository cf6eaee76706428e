#include "services/relay/core/seats.h"

#include <unordered_set>

namespace wilco::relay {
namespace {

constexpr int kCloseCopies = 3;

}  // namespace

Seats::~Seats() {
  for (const auto& seat : seats_) {
    if (!seat) continue;
    drop_handshake(*seat);
    release_connection(*seat);
    context_.counters.sessions.add(-1);
  }
}

void Seats::add(HostedRoom& room, const routing::Member& member) {
  seats_.resize(std::max<std::size_t>(seats_.size(), member.index + 1));
  seats_[member.index] = std::make_unique<Seat>(room, member);
  delivery_.add(*seats_[member.index]);
  context_.counters.sessions.add();
}

void Seats::end_sessions(const model::RoomUpdate& update, Time now) {
  std::vector<model::EndedSession> endings = update.ended;
  if (update.snapshot) {
    tombstones_.clear();
    std::unordered_set<model::SessionId> listed;
    for (const model::Session& session : update.sessions) listed.insert(session.id);
    for (const auto& seat : seats_) {
      if (seat && !listed.contains(seat->member.session.id))
        endings.push_back({seat->member.session.id, model::CloseReason::kTokenVoid});
    }
  }
  remove(endings, now);
  tombstones_.add(update.ended);
}

// A session that is named twice ends for the first reason.
void Seats::remove(const std::vector<model::EndedSession>& endings, Time now) {
  std::vector<routing::MemberIndex> removed;
  for (const model::EndedSession& ending : endings) {
    Seat* seat = find(router_.roster().find(ending.id));
    if (seat == nullptr) continue;
    if (seat->connection) send_close(*seat->connection, ending.reason, ending.message);
    drop_handshake(*seat);
    disconnect(*seat, now);
    delivery_.forget(*seat, now);
    seats_[removed.emplace_back(seat->member.index)].reset();
    context_.counters.sessions.add(-1);
  }
  router_.remove(removed, now);
}

void Seats::close_all() {
  for_each_connection([&](ClientConnection& each) { send_close(each, model::CloseReason::kRoomClosed, {}); });
}

void Seats::promote(Seat& seat, Time now) {
  std::unique_ptr<ClientConnection> connection = std::move(seat.handshake->connection);
  seat.handshake.reset();
  const Origin& origin = connection->origin();
  if (seat.briefer && seat.briefer->instance() == origin.instance) {
    // The same client with new keys goes on talking and hearing.
    if (seat.connection) retire_keys(*seat.connection, now);
    router_.forget_hearings(seat.member.index);
    release_connection(seat);
    seat.briefer->on_new_connection();
  } else {
    if (seat.connection) {
      send_close(*seat.connection, model::CloseReason::kDisplaced, {});
      seat.displaced_instance = seat.connection->origin().instance;
    }
    disconnect(seat, now);
    delivery_.restart_numbering(seat);
    seat.briefer = std::make_unique<Briefer>(origin.instance, origin.resuming);
  }
  seat.connection = std::move(connection);
  context_.counters.connections.add();
  report_(model::SessionEvent::Kind::kConnected, seat.member);
}

// Frames that wait in its bundle are in no other. And the client may take the old connection for that of a
// relay that is handing the room over, and begin its key presses only there until it is told otherwise.
void Seats::retire_keys(ClientConnection& old, Time now) {
  context_.retransmitter.send(old, wire::MoveDone{}, now);
  context_.bundler.send_now(old.downlink(), now);
}

void Seats::disconnect(Seat& seat, Time now) {
  if (!seat.connection) return;
  delivery_.cut(seat, now);
  router_.stop_listening(seat.member.index);
  release_connection(seat);
}

void Seats::release_connection(Seat& seat) {
  if (!seat.connection) return;
  context_.connections.erase(seat.connection->id());
  context_.counters.connections.add(-1);
  seat.connection.reset();
  report_(model::SessionEvent::Kind::kDisconnected, seat.member);
}

void Seats::drop_handshake(Seat& seat) {
  if (seat.handshake && seat.handshake->connection)
    context_.connections.erase(seat.handshake->connection->id());
  seat.handshake.reset();
}

// A client that misses every copy learns the reason when it says hello again.
void Seats::send_close(ClientConnection& connection, model::CloseReason reason, std::string_view message) {
  for (int copy = 0; copy < kCloseCopies; ++copy)
    context_.bundler.send_alone(connection.downlink(), connection.path(), wire::Close{reason, message});
}

}  // namespace wilco::relay
