#include "services/control/core/state.h"

#include <utility>

namespace wilco::control {
namespace {

// Enough of a record to find it by. The large kinds are not copied whole.
Record identity_of(const Record& record) {
  if (const auto* session = std::get_if<SessionRecord>(&record))
    return SessionRecord{.room = session->room, .session = {.player = session->session.player}};
  if (const auto* room = std::get_if<RoomRecord>(&record)) return RoomRecord{.name = room->name};
  return record;
}

}  // namespace

using room::replace_in;

void State::load(Record record) {
  apply({std::move(record)});
  unpublished = {};
  usage.forget_growth();
}

void State::put(Record record) {
  changes_.push_back({record});
  unsaved_bytes_ += size_of(record);
  undo_.push_back(apply({std::move(record)}));
  unsaved_bytes_ += size_of(undo_.back().record);
}

void State::erase(const Record& record) {
  changes_.push_back({identity_of(record), true});
  undo_.push_back(apply(changes_.back()));
  unsaved_bytes_ += size_of(undo_.back().record);
}

void State::forget_undo() {
  undo_.clear();
  unsaved_bytes_ = 0;
}

void State::count_connection(Room& room, int change) {
  room.connected += change;
  connected += change;
}

void State::undo_to(std::size_t mark) {
  for (; undo_.size() > mark; undo_.pop_back()) {
    apply(std::move(undo_.back()));
    if (!changes_.empty()) changes_.pop_back();
  }
  if (undo_.empty()) unsaved_bytes_ = 0;
}

std::vector<Change> State::take_changes() { return std::exchange(changes_, {}); }

Change State::apply(Change change) {
  Record identity = identity_of(change.record);
  if (!change.erased) usage.add(change.record);
  std::optional<Record> old =
      std::visit([&](auto& record) { return apply(std::move(record), change.erased); }, change.record);
  if (!old) return {std::move(identity), true};
  usage.remove(*old);
  return {*std::move(old)};
}

std::optional<Record> State::apply(SettingsRecord record, bool /*erased*/) {
  unpublished.settings = true;
  return std::exchange(settings, std::move(record));
}

std::optional<Record> State::apply(model::ClusterSecret record, bool erased) {
  unpublished.secrets = true;
  return replace_in(secrets, record.id, record, erased);
}

std::optional<Record> State::apply(KeyRecord record, bool erased) {
  std::string id = record.id;
  if (const KeyRecord* old = find_in(keys, id)) key_ids_by_hash.erase(old->hash);
  if (!erased) key_ids_by_hash[record.hash] = id;
  return replace_in(keys, std::move(id), std::move(record), erased);
}

std::optional<Record> State::apply(RelayRecord record, bool erased) {
  std::string name = record.name;
  return replace_in(relays, std::move(name), std::move(record), erased);
}

std::optional<Record> State::apply(RoomRecord record, bool erased) {
  RoomDelta& delta = unpublished.rooms[record.name];
  delta.settings = true;
  const auto [at, created] = rooms.try_emplace(record.name);
  RoomRecord old = std::exchange(at->second.record, std::move(record));
  if (created) return std::nullopt;
  if (erased) {
    delta.whole = true;
    rooms.erase(at);
  }
  return old;
}

std::optional<Record> State::apply(FormationRecord record, bool erased) {
  Room& room = rooms.at(record.room);
  unpublished.rooms[record.room].formations.insert(record.formation.id);
  return room.apply(std::move(record), erased);
}

std::optional<Record> State::apply(SessionRecord record, bool erased) {
  Room& room = rooms.at(record.room);
  const std::string player = record.session.player;
  unpublished.rooms[record.room].sessions.insert(player);
  if (const SessionRecord* old = find_in(room.sessions, player)) unindex(room, *old);
  record.presence.moved = false;  // The delta carries its coordinates.
  auto replaced = replace_in(room.sessions, player, std::move(record), erased);
  if (!erased) index(room, room.sessions.at(player));
  return replaced;
}

void State::index(Room& room, SessionRecord& record) {
  const model::Session& session = record.session;
  sessions[session.id] = &record;
  room.hashed_sessions.emplace(session.player, &record);
  player_rooms.emplace(session.player, record.room);
  ++sessions_by_secret[record.secret_id];
  room.add_member(session);
  if (record.presence.connected) count_connection(room, 1);
  room.empty_since = kNever;
}

void State::unindex(Room& room, const SessionRecord& record) {
  const model::Session& session = record.session;
  sessions.erase(session.id);
  room.hashed_sessions.erase(session.player);
  player_rooms.erase({session.player, record.room});
  if (--sessions_by_secret[record.secret_id] == 0) sessions_by_secret.erase(record.secret_id);
  room.remove_member(session);
  if (record.presence.connected) count_connection(room, -1);
  if (room.sessions.size() == 1) room.check_at = {};
}

std::optional<Record> State::apply(MembershipRecord record, bool erased) {
  Room& room = rooms.at(record.room);
  unpublished.rooms[record.room].memberships.emplace(record.player, record.net);
  const std::size_t bytes = record.player.size() + 2;
  const bool is_added = !erased && record.member;
  auto old = room.apply(std::move(record), erased);
  const int change = static_cast<int>(is_added) - static_cast<int>(old && old->member);
  room.added_members += change;
  room.added_member_bytes += change * bytes;
  return old;
}

std::optional<Record> State::apply(DepartureRecord record, bool erased) {
  Room& room = rooms.at(record.room);
  return room.apply(std::move(record), erased);
}

std::optional<Record> State::apply(WriteCountRecord record, bool erased) {
  auto& counts = rooms.at(record.room).write_counts;
  std::string caller_id = record.caller_id;
  return replace_in(counts, std::move(caller_id), std::move(record), erased);
}

std::optional<Record> State::apply(ExpulsionRecord record, bool erased) {
  auto& expulsions = rooms.at(record.room).expulsions;
  std::string player = record.player;
  return replace_in(expulsions, std::move(player), std::move(record), erased);
}

std::optional<Record> State::apply(RestrictionRecord record, bool erased) {
  RestrictionKey key = record.key;
  if (const RestrictionRecord* old = find_in(restrictions, key)) restriction_ends.erase({old->end(), key});
  if (!erased && record.end() != kForever) restriction_ends.emplace(record.end(), key);
  const auto covered = key.room.empty() ? paired_with(player_rooms, key.player) : std::vector{key.room};
  for (const std::string& room : covered) {
    if (rooms.contains(room)) unpublished.rooms[room].sessions.insert(key.player);
  }
  return replace_in(restrictions, std::move(key), std::move(record), erased);
}

}  // namespace wilco::control
