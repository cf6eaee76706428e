#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "services/control/core/records.h"

namespace wilco::control {

template <typename T>
using ByName = std::map<std::string, T, std::less<>>;
using NamePair = std::pair<std::string, std::string>;

template <typename Map, typename Key>
auto* find_in(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

// The second names of the pairs that start with `first`.
std::vector<std::string> paired_with(const std::set<NamePair>& pairs, const std::string& first);

struct Room {
  RoomRecord record;
  ByName<SessionRecord> sessions;  // By player.
  // The same, for positions: a search of the tree misses the cache at each level. Keys are in the records.
  std::unordered_map<std::string_view, SessionRecord*> hashed_sessions;
  ByName<FormationRecord> formations;
  std::map<NamePair, MembershipRecord> memberships;  // By player, then net.
  ByName<ExpulsionRecord> expulsions;                // By player.
  std::set<NamePair> members;                        // Formation, player.
  std::set<NamePair> anchors;                        // Player, formation.
  std::set<NamePair> children;                       // Parent, formation.
  std::size_t connected = 0;

  // Expiry's own; see expiry.cpp.
  Time active_at{};
  Time empty_since = kNever;
  Time check_at{};
};

// What relays have yet to be told of a room.
struct RoomDelta {
  bool whole = false;
  bool settings = false;
  std::set<std::string> sessions;
  std::set<std::string> formations;
  std::set<NamePair> memberships;  // Player, net.
  std::vector<model::EndedSession> ended;
};

struct Unpublished {
  bool secrets = false;
  bool settings = false;
  ByName<RoomDelta> rooms;

  bool empty() const { return !secrets && !settings && rooms.empty(); }
};

// The records, with their indexes. Change them only through put() and erase(), which keep a journal that
// can be saved or undone. Presence, and Room's expiry fields, may be changed in place.
class State {
 public:
  State() = default;
  State(State&&) = default;  // Its indexes point into it, so it cannot be copied.
  State& operator=(State&&) = default;

  // Stored records, in the order of Record's alternatives.
  void load(Record record);

  void put(Record record);
  void erase(Record record);  // It must exist. Empty a room before erasing it.

  void count_connection(Room& room, int change);

  std::size_t mark() const { return undo_.size(); }
  void undo_to(std::size_t mark);
  bool has_unsaved() const { return !undo_.empty(); }
  std::vector<Change> take_changes();
  void forget_undo() { undo_.clear(); }

  const model::NetTable& table_of(const Room& room) const {
    return room.record.nets ? *room.record.nets : settings.nets;
  }

  SettingsRecord settings;
  std::map<std::uint32_t, model::ClusterSecret> secrets;
  ByName<KeyRecord> keys;
  ByName<RelayRecord> relays;
  ByName<Room> rooms;
  std::map<RestrictionKey, RestrictionRecord> restrictions;

  std::unordered_map<model::SessionId, SessionRecord*> sessions;
  std::size_t connected = 0;
  std::set<NamePair> player_rooms;
  std::map<std::uint32_t, std::size_t> sessions_by_secret;
  ByName<std::string> key_ids_by_hash;
  std::set<std::pair<WallTime, RestrictionKey>> restriction_ends;
  Unpublished unpublished;

 private:
  // Each returns the change that undoes it.
  Change apply(Change change);
  Change apply(SettingsRecord record, bool erased);
  Change apply(model::ClusterSecret record, bool erased);
  Change apply(KeyRecord record, bool erased);
  Change apply(RelayRecord record, bool erased);
  Change apply(RoomRecord record, bool erased);
  Change apply(FormationRecord record, bool erased);
  Change apply(SessionRecord record, bool erased);
  Change apply(MembershipRecord record, bool erased);
  Change apply(ExpulsionRecord record, bool erased);
  Change apply(RestrictionRecord record, bool erased);

  void index(Room& room, SessionRecord& record);
  void unindex(Room& room, const SessionRecord& record);

  std::vector<Change> changes_;
  std::vector<Change> undo_;
};

}  // namespace wilco::control
