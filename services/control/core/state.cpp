#include "services/control/core/state.h"

#include <utility>

namespace wilco::control {
namespace {

template <typename Map, typename T>
Change replace_in(Map& map, typename Map::key_type key, T record, bool erased) {
  const auto found = map.find(key);
  if (found == map.end()) return {map.emplace(std::move(key), std::move(record)).first->second, true};
  Change undo{std::exchange(found->second, std::move(record))};
  if (erased) map.erase(found);
  return undo;
}

}  // namespace

std::vector<std::string> paired_with(const std::set<NamePair>& pairs, const std::string& first) {
  std::vector<std::string> seconds;
  for (auto at = pairs.lower_bound({first, ""}); at != pairs.end() && at->first == first; ++at) {
    seconds.push_back(at->second);
  }
  return seconds;
}

void State::load(Record record) {
  apply({std::move(record)});
  unpublished = {};
}

void State::put(Record record) {
  changes_.push_back({record});
  undo_.push_back(apply({std::move(record)}));
}

void State::erase(Record record) {
  changes_.push_back({record, true});
  undo_.push_back(apply({std::move(record), true}));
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
}

std::vector<Change> State::take_changes() { return std::exchange(changes_, {}); }

Change State::apply(Change change) {
  return std::visit([&](auto& record) { return apply(std::move(record), change.erased); }, change.record);
}

Change State::apply(SettingsRecord record, bool /*erased*/) {
  unpublished.settings = true;
  return {std::exchange(settings, std::move(record))};
}

Change State::apply(model::ClusterSecret record, bool erased) {
  unpublished.secrets = true;
  return replace_in(secrets, record.id, record, erased);
}

Change State::apply(KeyRecord record, bool erased) {
  std::string id = record.id;
  if (const KeyRecord* old = find_in(keys, id)) key_ids_by_hash.erase(old->hash);
  if (!erased) key_ids_by_hash[record.hash] = id;
  return replace_in(keys, std::move(id), std::move(record), erased);
}

Change State::apply(RelayRecord record, bool erased) {
  std::string name = record.name;
  return replace_in(relays, std::move(name), std::move(record), erased);
}

Change State::apply(RoomRecord record, bool erased) {
  RoomDelta& delta = unpublished.rooms[record.name];
  delta.settings = true;
  const auto [at, created] = rooms.try_emplace(record.name);
  RoomRecord old = std::exchange(at->second.record, std::move(record));
  if (created) return {at->second.record, true};
  if (erased) {
    delta.whole = true;
    rooms.erase(at);
  }
  return {std::move(old)};
}

Change State::apply(FormationRecord record, bool erased) {
  Room& room = rooms.at(record.room);
  std::string id = record.formation.id;
  unpublished.rooms[record.room].formations.insert(id);
  if (const FormationRecord* old = find_in(room.formations, id)) {
    room.anchors.erase({old->formation.anchor, id});
    room.children.erase({old->formation.parent, id});
  }
  if (!erased && !record.formation.parent.empty()) room.children.emplace(record.formation.parent, id);
  if (!erased && !record.formation.anchor.empty()) room.anchors.emplace(record.formation.anchor, id);
  return replace_in(room.formations, std::move(id), std::move(record), erased);
}

Change State::apply(SessionRecord record, bool erased) {
  Room& room = rooms.at(record.room);
  const std::string player = record.session.player;
  unpublished.rooms[record.room].sessions.insert(player);
  if (const SessionRecord* old = find_in(room.sessions, player)) unindex(room, *old);
  record.presence.moved = false;  // The delta carries its coordinates.
  Change undo = replace_in(room.sessions, player, std::move(record), erased);
  if (!erased) index(room, room.sessions.at(player));
  return undo;
}

void State::index(Room& room, SessionRecord& record) {
  const model::Session& session = record.session;
  sessions[session.id] = &record;
  room.hashed_sessions.emplace(session.player, &record);
  player_rooms.emplace(session.player, record.room);
  ++sessions_by_secret[record.secret_id];
  if (!session.formation.empty()) room.members.emplace(session.formation, session.player);
  if (record.presence.connected) count_connection(room, 1);
  room.empty_since = kNever;
}

void State::unindex(Room& room, const SessionRecord& record) {
  const model::Session& session = record.session;
  sessions.erase(session.id);
  room.hashed_sessions.erase(session.player);
  player_rooms.erase({session.player, record.room});
  if (--sessions_by_secret[record.secret_id] == 0) sessions_by_secret.erase(record.secret_id);
  room.members.erase({session.formation, session.player});
  if (record.presence.connected) count_connection(room, -1);
  if (room.sessions.size() == 1) room.check_at = {};
}

Change State::apply(MembershipRecord record, bool erased) {
  auto& memberships = rooms.at(record.room).memberships;
  NamePair key{record.player, record.net};
  unpublished.rooms[record.room].memberships.insert(key);
  return replace_in(memberships, std::move(key), std::move(record), erased);
}

Change State::apply(ExpulsionRecord record, bool erased) {
  auto& expulsions = rooms.at(record.room).expulsions;
  std::string player = record.player;
  return replace_in(expulsions, std::move(player), std::move(record), erased);
}

Change State::apply(RestrictionRecord record, bool erased) {
  RestrictionKey key = record.key;
  if (const RestrictionRecord* old = find_in(restrictions, key)) restriction_ends.erase({old->until, key});
  if (!erased && record.until != kForever) restriction_ends.emplace(record.until, key);
  const auto covered = key.room.empty() ? paired_with(player_rooms, key.player) : std::vector{key.room};
  for (const std::string& room : covered) unpublished.rooms[room].sessions.insert(key.player);
  return replace_in(restrictions, std::move(key), std::move(record), erased);
}

}  // namespace wilco::control
