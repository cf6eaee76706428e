#include <utility>

#include "libs/model/feed_size.h"
#include "libs/rpc/convert.h"
#include "libs/rpc/relay_fields.h"
#include "libs/rpc/relay_messages.h"

namespace wilco::rpc {
namespace {

// A relay takes each part as a sign of life, so one must not take long, even on a slow network.
constexpr std::size_t kBytesPerPart = 128 << 10;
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
  out.set_uses_shared_nets(room.shared_nets != nullptr);
  out.set_is_piece(room.is_piece);
  out.set_follows_pieces(room.follows_pieces);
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
          .removed_formations = to_vector(in.removed_formations()),
          .is_piece = in.is_piece(),
          .follows_pieces = in.follows_pieces()};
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

// All but the rooms and placements, which may need several parts.
void header_to(const model::Feed& feed, v1::AttachResponse& part) {
  part.set_revision(std::to_underlying(feed.revision));
  part.set_snapshot(feed.snapshot);
  part.set_has_successor(feed.has_successor);
  part.set_lease_lapsed(feed.lease_lapsed);
  for (const model::ClusterSecret& secret : feed.secrets.value_or(std::vector<model::ClusterSecret>())) {
    v1::ClusterSecret& out = *part.add_secrets();
    out.set_id(secret.id);
    out.set_key(std::string(as_text(secret.key)));
  }
  if (feed.entry_addresses)
    addresses_to(*feed.entry_addresses, *part.mutable_entry_addresses()->mutable_addresses());
  if (feed.probe_addresses)
    addresses_to(*feed.probe_addresses, *part.mutable_probe_addresses()->mutable_addresses());
  assign(*part.mutable_closed_rooms(), feed.closed_rooms);
}

Status header_from(const v1::AttachResponse& part, model::Feed& feed) {
  feed.revision = model::Revision{part.revision()};
  feed.snapshot = part.snapshot();
  feed.has_successor = part.has_successor();
  feed.lease_lapsed = part.lease_lapsed();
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
  if (part.has_probe_addresses()) {
    WILCO_TRY(addresses_from(part.probe_addresses().addresses(), feed.probe_addresses.emplace()));
  }
  feed.closed_rooms = to_vector(part.closed_rooms());
  return {};
}

}  // namespace

void FeedEncoder::encode(const model::Feed& feed,
                         const std::function<void(const v1::AttachResponse&)>& send) {
  v1::AttachResponse part;
  std::size_t bytes = 0;
  const auto end_part = [&] {
    part.set_more(true);
    send(part);
    part.Clear();
    bytes = 0;
  };
  for (const model::RoomUpdate& room : feed.rooms) {
    const bool has_new_table = room.shared_nets && room.shared_nets != shared_nets_;
    if (bytes > (has_new_table ? 0 : kBytesPerPart)) end_part();
    if (has_new_table) {
      shared_nets_ = room.shared_nets;
      to_proto(*shared_nets_, *part.mutable_shared_nets()->mutable_nets());
    }
    bytes += model::approximate_size(room);
    room_to(room, *part.add_rooms());
  }
  for (const model::Placement& placement : feed.placements) {
    if (bytes > kBytesPerPart) end_part();
    bytes += model::approximate_size(placement);
    v1::Placement& out = *part.add_placements();
    out.set_room(placement.room);
    out.set_epoch(std::to_underlying(placement.epoch));
    addresses_to(placement.addresses, *out.mutable_addresses());
  }
  header_to(feed, part);
  send(part);
}

Result<std::optional<model::Feed>> FeedDecoder::take(const v1::AttachResponse& part) {
  WILCO_TRY(add_rooms(part));
  for (const v1::Placement& sent : part.placements()) {
    feed_.placements.push_back({.room = sent.room(), .epoch = model::Epoch{sent.epoch()}});
    WILCO_TRY(addresses_from(sent.addresses(), feed_.placements.back().addresses));
  }
  if (part.more()) return std::optional<model::Feed>();
  WILCO_TRY(header_from(part, feed_));
  assembler_.assemble(feed_);
  return std::optional(std::exchange(feed_, {}));
}

Status FeedDecoder::add_rooms(const v1::AttachResponse& part) {
  if (part.has_shared_nets()) {
    auto nets = from_proto(part.shared_nets().nets());
    WILCO_TRY(nets);
    shared_nets_ = std::make_shared<const model::NetTable>(*std::move(nets));
  }
  for (const v1::RoomUpdate& sent : part.rooms()) {
    model::RoomUpdate& room = feed_.rooms.emplace_back();
    WILCO_TRY(room_from(sent, room));
    if (!sent.uses_shared_nets()) continue;
    if (!shared_nets_) return invalid_argument("a room uses the shared nets before they were sent");
    room.shared_nets = shared_nets_;
  }
  return {};
}

}  // namespace wilco::rpc
