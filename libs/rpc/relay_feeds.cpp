#include "libs/rpc/convert.h"
#include "libs/rpc/relay_fields.h"
#include "libs/rpc/relay_messages.h"

namespace wilco::rpc {
namespace {

constexpr std::size_t kItemsPerPart = 2000;
constexpr std::size_t kSessionIdBytes = sizeof(model::SessionId::bytes);

void session_to(const model::Session& session, v1::RoutedSession& out) {
  out.set_id(std::string(as_text(session.id.bytes)));
  out.set_player(session.player);
  out.set_callsign(session.callsign);
  out.set_team(session.team);
  out.set_formation(session.formation);
  out.set_positioned(session.has_position);
  if (session.coordinates) to_proto(*session.coordinates, *out.mutable_coordinates());
  if (session.transmit_nets) assign(*out.mutable_transmit_nets()->mutable_ids(), *session.transmit_nets);
  out.set_priority(session.priority);
  out.set_monitor(session.monitor);
  assign(*out.mutable_blocked_players(), session.blocked_players);
  out.set_muted_for_ns(session.muted_for.count());
}

model::Session session_from(const v1::RoutedSession& in) {
  model::Session session{.id = session_id_from(in.id()),
                         .player = in.player(),
                         .callsign = in.callsign(),
                         .team = in.team(),
                         .formation = in.formation(),
                         .has_position = in.positioned(),
                         .priority = in.priority(),
                         .monitor = in.monitor(),
                         .blocked_players = to_vector(in.blocked_players()),
                         .muted_for = Duration(in.muted_for_ns())};
  if (in.has_coordinates()) session.coordinates = from_proto(in.coordinates());
  if (in.has_transmit_nets()) session.transmit_nets = to_vector(in.transmit_nets().ids());
  return session;
}

void room_to(const model::RoomUpdate& room, v1::RoomUpdate& out) {
  out.set_room(room.room);
  out.set_worker(room.worker);
  out.set_epoch(static_cast<std::uint64_t>(room.epoch));
  out.set_snapshot(room.snapshot);
  if (room.voice_enabled) out.set_voice_enabled(*room.voice_enabled);
  if (room.nets) to_proto(*room.nets, *out.mutable_nets()->mutable_nets());
  for (const model::Membership& membership : room.memberships) {
    v1::Membership& sent = *out.add_memberships();
    sent.set_net(membership.net);
    sent.set_player(membership.player);
    sent.set_member(membership.member);
  }
  assign(*out.mutable_removed_formations(), room.removed_formations);
  for (const model::Formation& formation : room.formations) to_proto(formation, *out.add_formations());
  for (const model::EndedSession& session : room.ended) {
    v1::EndedSession& ended = *out.add_ended();
    ended.set_id(std::string(as_text(session.id.bytes)));
    ended.set_reason(static_cast<std::uint32_t>(session.reason));
    ended.set_message(session.message);
  }
  for (const model::Session& session : room.sessions) session_to(session, *out.add_sessions());
  for (const auto& [session, at] : room.positions) {
    out.mutable_moved_sessions()->append(as_text(session.bytes));
    for (const double coordinate : {at.x, at.y, at.z}) out.add_moved_coordinates(coordinate);
  }
}

Status positions_from(const v1::RoomUpdate& in, std::vector<model::PositionUpdate>& positions) {
  const std::string_view ids = in.moved_sessions();
  const auto& at = in.moved_coordinates();
  const int count = at.size() / 3;
  if (ids.size() != count * kSessionIdBytes)
    return invalid_argument("positions and their ids do not pair up");
  positions.reserve(count);
  for (int i = 0; i < count; ++i) {
    positions.push_back(
        {session_id_from(ids.substr(i * kSessionIdBytes)), {at[3 * i], at[3 * i + 1], at[3 * i + 2]}});
  }
  return {};
}

Status room_from(const v1::RoomUpdate& in, model::RoomUpdate& room) {
  room = {.room = in.room(),
          .worker = in.worker(),
          .epoch = model::Epoch{in.epoch()},
          .snapshot = in.snapshot(),
          .removed_formations = to_vector(in.removed_formations())};
  if (in.has_voice_enabled()) room.voice_enabled = in.voice_enabled();
  if (in.has_nets()) {
    auto nets = from_proto(in.nets().nets());
    WILCO_TRY(nets);
    room.nets = *std::move(nets);
  }
  for (const v1::Membership& sent : in.memberships())
    room.memberships.push_back({sent.net(), sent.player(), sent.member()});
  for (const v1::Formation& sent : in.formations()) {
    auto formation = from_proto(sent);
    WILCO_TRY(formation);
    room.formations.push_back(*std::move(formation));
  }
  for (const v1::EndedSession& ended : in.ended()) {
    room.ended.push_back(
        {session_id_from(ended.id()), static_cast<model::CloseReason>(ended.reason()), ended.message()});
  }
  room.sessions.reserve(in.sessions_size());
  for (const v1::RoutedSession& session : in.sessions()) room.sessions.push_back(session_from(session));
  return positions_from(in, room.positions);
}

}  // namespace

void split_feed(const model::Feed& feed, const std::function<void(v1::AttachResponse&)>& send) {
  v1::AttachResponse part;
  std::size_t items = 0;
  const auto make_room_for = [&](std::size_t count) {
    if (items > kItemsPerPart) {
      part.set_more(true);
      send(part);
      part.Clear();
      items = 0;
    }
    items += count;
  };
  for (const model::RoomUpdate& room : feed.rooms) {
    make_room_for(1 + room.sessions.size() + room.positions.size());
    room_to(room, *part.add_rooms());
  }
  for (const model::Placement& placement : feed.placements) {
    make_room_for(1);
    v1::Placement& out = *part.add_placements();
    out.set_room(placement.room);
    out.set_epoch(static_cast<std::uint64_t>(placement.epoch));
    addresses_to(placement.addresses, *out.mutable_addresses());
  }
  part.set_revision(static_cast<std::uint64_t>(feed.revision));
  part.set_snapshot(feed.snapshot);
  for (const model::ClusterSecret& secret : feed.secrets.value_or(std::vector<model::ClusterSecret>())) {
    v1::ClusterSecret& out = *part.add_secrets();
    out.set_id(secret.id);
    out.set_key(std::string(as_text(secret.key)));
  }
  if (feed.entry_addresses)
    addresses_to(*feed.entry_addresses, *part.mutable_entry_addresses()->mutable_addresses());
  assign(*part.mutable_closed_rooms(), feed.closed_rooms);
  send(part);
}

Status add_feed_part(const v1::AttachResponse& part, model::Feed& feed) {
  feed.revision = model::Revision{part.revision()};
  feed.snapshot = part.snapshot();
  if (!part.secrets().empty()) feed.secrets.emplace();
  for (const v1::ClusterSecret& sent : part.secrets()) {
    model::ClusterSecret secret{.id = sent.id()};
    if (sent.key().size() != secret.key.size())
      return invalid_argument("a cluster secret has the wrong size");
    std::ranges::copy(as_bytes(sent.key()), secret.key.begin());
    feed.secrets->push_back(secret);
  }
  if (part.has_entry_addresses()) {
    WILCO_TRY(addresses_from(part.entry_addresses().addresses(), feed.entry_addresses.emplace()));
  }
  feed.closed_rooms.insert(feed.closed_rooms.end(), part.closed_rooms().begin(), part.closed_rooms().end());
  for (const v1::RoomUpdate& room : part.rooms()) WILCO_TRY(room_from(room, feed.rooms.emplace_back()));
  for (const v1::Placement& sent : part.placements()) {
    feed.placements.push_back({.room = sent.room(), .epoch = model::Epoch{sent.epoch()}});
    WILCO_TRY(addresses_from(sent.addresses(), feed.placements.back().addresses));
  }
  return {};
}

}  // namespace wilco::rpc
