#include "services/control/core/presence.h"

#include <utility>

namespace wilco::control {
namespace {

void observe(World& world, const SessionRecord& record, Event::Kind kind, std::string net = {}) {
  world.events.push_back({.kind = kind,
                          .room = record.room,
                          .player = record.session.player,
                          .net = std::move(net),
                          .time = world.clock.wall});
}

void set_transmitting(World& world, const Room& room, SessionRecord& record,
                      std::optional<model::NetKey> net) {
  if (record.presence.transmitting == net) return;
  if (record.presence.transmitting) {
    observe(world, record, Event::Kind::kTransmissionEnded, transmitting_on(world.state, room, record));
  }
  record.presence.transmitting = net;
  if (net)
    observe(world, record, Event::Kind::kTransmissionStarted, transmitting_on(world.state, room, record));
}

void mark_connected(World& world, Room& room, SessionRecord& record) {
  record.presence.active_at = record.presence.reported_at = world.clock.now;
  if (std::exchange(record.presence.connected, true)) return;
  world.state.count_connection(room, 1);
  room.check_at = std::min(room.check_at, world.clock.now + kConnectionStaleAfter);
  observe(world, record, Event::Kind::kConnected);
}

}  // namespace

PositionBatch::PositionBatch(World& world, std::string_view room, std::optional<WallTime> sampled)
    : world_(world), room_(find_in(world.state.rooms, room)), sampled_(sampled) {
  if (room_ != nullptr) room_->active_at = world.clock.now;
}

MoveOutcome PositionBatch::move(std::string_view player, const model::Vec3& to) {
  SessionRecord* const* found = room_ != nullptr ? find_in(room_->hashed_sessions, player) : nullptr;
  if (found == nullptr) return MoveOutcome::kUnknown;
  SessionRecord* record = *found;
  if (!to.is_finite()) return MoveOutcome::kInvalid;
  if (!record->session.has_position) return MoveOutcome::kWithoutPosition;
  Presence& presence = record->presence;
  if (sampled_ && *sampled_ < presence.sampled) return MoveOutcome::kStale;

  if (!presence.streamed && record->session.coordinates) world_.first_streamed.push_back(record->session.id);
  presence.streamed = to;
  presence.sampled = sampled_.value_or(presence.sampled);
  if (!std::exchange(presence.moved, true)) {
    if (moved_ == nullptr) moved_ = &world_.moved[room_->record.name];
    moved_->push_back(record->session.id);
  }
  return MoveOutcome::kAccepted;
}

void take_session_event(World& world, const model::SessionEvent& event) {
  SessionRecord* const* found = find_in(world.state.sessions, event.session);
  if (found == nullptr || event.epoch < (*found)->presence.epoch) return;
  SessionRecord& record = **found;
  Room& room = world.state.rooms.at(record.room);
  record.presence.epoch = event.epoch;

  using enum model::SessionEvent::Kind;
  if (event.kind == kDisconnected) {
    // Leaving the room's former relay is part of a move.
    const RoomPlacement* placement = world.fleet.placements().find(record.room);
    if (placement == nullptr || event.epoch >= placement->announced.epoch)
      mark_disconnected(world, room, record);
  } else if (event.kind == kTransmissionEnded) {
    if (record.presence.transmitting == event.net) set_transmitting(world, room, record, std::nullopt);
  } else {
    mark_connected(world, room, record);
    if (event.kind == kTransmissionStarted) set_transmitting(world, room, record, event.net);
    if (event.kind == kLinkQuality) record.presence.quality = event.quality;
  }
}

void mark_disconnected(World& world, Room& room, SessionRecord& record) {
  if (!std::exchange(record.presence.connected, false)) return;
  world.state.count_connection(room, -1);
  record.presence.active_at = world.clock.now;
  record.presence.quality.reset();
  room.check_at = std::min(room.check_at, world.clock.now + world.options.session_ttl);
  set_transmitting(world, room, record, std::nullopt);
  observe(world, record, Event::Kind::kDisconnected);
}

std::string transmitting_on(const State& state, const Room& room, const SessionRecord& record) {
  if (!record.presence.transmitting) return {};
  for (const model::Net& net : state.table_of(room)) {
    if (model::net_key(net.id) == record.presence.transmitting) return net.id;
  }
  return {};
}

}  // namespace wilco::control
