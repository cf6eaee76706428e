// A room's connections and its hand-over. room_updates.cpp has what control changes.

#include "services/relay/core/hosted_room.h"

#include <utility>

#include "services/relay/core/briefing.h"

namespace wilco::relay {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLongestHandOver = 5s;
constexpr Duration kLingerAfterHandOver = 1s;
// Without control it is serving by a state that the room's new home may have changed.
constexpr Duration kLongestHandOverAlone = 1500ms;
constexpr Duration kWitnessGap = 2500ms;
constexpr Duration kTimeToAskOthers = 2s;
constexpr int kCloseCopies = 3;

bool is_on_air(const routing::Member& member) {
  return member.latest != nullptr && !member.latest->over && member.latest->floor == model::Floor::kGranted;
}

}  // namespace

HostedRoom::HostedRoom(Context& context, std::string name, Time now)
    : context_(context), name_(std::move(name)), arrived_at_(now), routing_(*this, &context.memory) {
  context_.counters.rooms.add();
}

HostedRoom::~HostedRoom() {
  for (auto& [id, seat] : seats_) {
    if (is_on_air(seat.member)) on_air_changed(*seat.member.latest, false);
    drop_candidate(seat);
    release_connection(seat);
  }
  context_.counters.sessions.add(-std::ssize(seats_));
  context_.counters.rooms.add(-1);
}

Seat* HostedRoom::find_seat(const model::SessionId& id) {
  const auto found = seats_.find(id);
  return found == seats_.end() ? nullptr : &found->second;
}

const model::EndedSession* HostedRoom::find_ended(const model::SessionId& id) const {
  const auto found = std::ranges::find(ended_, id, &model::EndedSession::id);
  return found == ended_.end() ? nullptr : &*found;
}

bool HostedRoom::has_just_arrived(Time now) const { return now - arrived_at_ < kLongestHandOver; }

void HostedRoom::report(model::SessionEvent event) const {
  event.epoch = epoch_;
  context_.outlet.report(event);
}

// A snapshot comes from a control that may have just started, and know of nobody.
void HostedRoom::report_presence() {
  using enum model::SessionEvent::Kind;
  for_each_connection([&](const Connection& connection) {
    const routing::Member& member = connection.seat.member;
    report({kConnected, member.session.id});
    if (is_on_air(member))
      report({.kind = kTransmissionStarted, .session = member.session.id, .net = member.latest->net_key});
  });
}

void HostedRoom::promote(Seat& seat, Time now) {
  std::unique_ptr<Connection> connection = std::move(seat.candidate->connection);
  seat.candidate.reset();
  if (seat.connection && seat.connection->instance != connection->instance) {
    send_close(*seat.connection, model::CloseReason::kDisplaced, {});
    seat.displaced_instance = seat.connection->instance;
    routing_.cut(seat.member, now);
  }
  release_connection(seat);
  seat.connection = std::move(connection);
  seat.member.owner = seat.connection.get();
  context_.counters.connections.add();
  report({model::SessionEvent::Kind::kConnected, seat.member.session.id});
}

void HostedRoom::disconnect(Seat& seat, Time now) {
  routing_.cut(seat.member, now);
  release_connection(seat);
}

void HostedRoom::release_connection(Seat& seat) {
  if (!seat.connection) return;
  routing_.stop_listening(seat.member);
  context_.connections.erase(seat.connection->id);
  context_.counters.connections.add(-1);
  seat.connection.reset();
  seat.member.owner = nullptr;
  report({model::SessionEvent::Kind::kDisconnected, seat.member.session.id});
}

void HostedRoom::drop_candidate(Seat& seat) {
  if (seat.candidate && seat.candidate->connection)
    context_.connections.erase(seat.candidate->connection->id);
  seat.candidate.reset();
}

// A client that misses every copy learns the reason when it says hello again.
void HostedRoom::send_close(Connection& connection, model::CloseReason reason, std::string_view message) {
  for (int copy = 0; copy < kCloseCopies; ++copy) {
    context_.bundler.send_alone(connection, connection.path, wire::Close{reason, message});
  }
}

void HostedRoom::close(model::CloseReason reason) {
  for_each_connection([&](Connection& connection) { send_close(connection, reason, {}); });
}

void HostedRoom::subscribe(Connection& connection, wire::Subscriptions subscriptions, Time now) {
  routing::Member& member = connection.seat.member;
  if (subscriptions.voice) {
    routing_.listen(member, {std::move(subscriptions.nets_off), std::move(subscriptions.blocked_players)});
  } else {
    for (const routing::Hearing& hearing : member.hearings) on_hearing_ended(member, hearing, now);
    routing_.stop_listening(member);
  }
  if (connection.briefing_hash) return;
  // The first briefing tells the client that it is now in its audiences.
  connection.briefing_hash = 0;
  brief(connection, now);
  context_.send_reliably(connection, fleet(), now);
  if (!move_.addresses.empty() && is_leaving()) context_.send_reliably(connection, move_, now);
}

void HostedRoom::brief(Connection& connection, Time now) {
  if (!connection.briefing_hash) return;
  const wire::Briefing briefing = make_briefing(routing_, connection.seat.member, now);
  const std::size_t hash = std::hash<std::string_view>{}(as_text(wire::encode(briefing)));
  connection.briefed_as_muted = briefing.muted;
  if (std::exchange(connection.briefing_hash, hash) != hash)
    context_.send_reliably(connection, briefing, now);
}

void HostedRoom::tell_of_fleet(Time now) {
  const wire::Fleet message = fleet();
  for_each_connection([&](Connection& connection) {
    if (connection.briefing_hash) context_.send_reliably(connection, message, now);
  });
}

void HostedRoom::hand_over(const model::Placement& placement, Time now) {
  // A room that came back in mid-move has clients on their way elsewhere, who must be called back.
  const bool came_back = placement.epoch == epoch_ && !move_.addresses.empty();
  const bool is_news = placement.epoch > move_.epoch && (placement.epoch > epoch_ || came_back);
  if (!is_news || placement.addresses.empty()) return;
  move_ = {placement.epoch, placement.addresses};
  for_each_connection([&](Connection& connection) {
    connection.has_moved = false;
    if (connection.briefing_hash) context_.send_reliably(connection, move_, now);
  });
  if (came_back) {
    move_.addresses.clear();
  } else if (!frozen_) {
    phase_ = Phase::kHandingOver;
    phase_ends_at_ = now + kLongestHandOver;
    hand_over_began_at_ = now;
  }
}

void HostedRoom::freeze(Time now) {
  if (std::exchange(frozen_, true)) return;
  phase_ = Phase::kLingering;
  phase_ends_at_ = now + kLingerAfterHandOver;
}

void HostedRoom::witness(Time now) {
  if (now - std::exchange(witnessed_at_, now) > kWitnessGap) witnessed_since_ = now;
}

bool HostedRoom::may_forward(Time now) const {
  return !frozen_ &&
         (witnessed_since_ < context_.control_lost_at || now - witnessed_since_ >= kTimeToAskOthers);
}

// The addresses are missing while control has yet to announce them.
model::Placement HostedRoom::placement() const {
  const model::Placement* known = context_.directory.find_room(name_);
  return known != nullptr && known->epoch == epoch_ ? *known : model::Placement{name_, epoch_};
}

void HostedRoom::poll(Time now) {
  routing_.poll(now);
  if (phase_ != Phase::kHandingOver) return;
  bool all_moved = true;
  for_each_connection([&](const Connection& connection) { all_moved = all_moved && connection.has_moved; });
  const bool is_overdue = now >= phase_ends_at_ || (now - hand_over_began_at_ >= kLongestHandOverAlone &&
                                                    now >= context_.control_lost_at);
  if (!all_moved && !is_overdue) return;
  for_each_connection([&](Connection& connection) {
    if (connection.has_moved) context_.send_reliably(connection, wire::MoveDone{}, now);
  });
  phase_ = Phase::kLingering;
  phase_ends_at_ = now + kLingerAfterHandOver;
}

void HostedRoom::on_hearing_ended(routing::Member& listener, const routing::Hearing& hearing, Time now) {
  const routing::Transmission& transmission = *hearing.transmission;
  Connection& connection = connection_of(listener);
  Bundler::add_end(connection,
                   {wire::Handle{hearing.handle}, transmission.next_sequence, !transmission.over});
  context_.bundler.send_voice(connection, listener, &transmission, now);
}

void HostedRoom::on_air_changed(const routing::Transmission& transmission, bool on_air) {
  using enum model::SessionEvent::Kind;
  context_.counters.talkers.add(on_air ? 1 : -1);
  report({.kind = on_air ? kTransmissionStarted : kTransmissionEnded,
          .session = transmission.talker->session.id,
          .net = transmission.net_key});
}

}  // namespace wilco::relay
