#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "services/control/core/records.h"
#include "services/control/core/usage.h"

namespace wilco::control {

using room::ByName;
using room::find_in;
using room::NamePair;
using room::paired_with;

struct Room : room::Groups {
  RoomRecord record;
  ByName<SessionRecord> sessions;  // By player.
  // The same, for positions: a search of the tree misses the cache at each level. Keys are in the records.
  std::unordered_map<std::string_view, SessionRecord*> hashed_sessions;
  ByName<ExpulsionRecord> expulsions;     // By player.
  ByName<WriteCountRecord> write_counts;  // By caller id.
  std::size_t added_members = 0;          // Memberships that put a player on a net.
  std::size_t added_member_bytes = 0;     // What those add to the net table, as the API sends it.
  Time tokens_renewed_at{};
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
  void erase(const Record& record);  // It must exist. Empty a room before erasing it.

  void count_connection(Room& room, int change);

  std::size_t mark() const { return undo_.size(); }
  void undo_to(std::size_t mark);
  bool has_unsaved() const { return !undo_.empty(); }
  std::size_t unsaved_bytes() const { return unsaved_bytes_; }  // Roughly, as Usage counts them.
  std::vector<Change> take_changes();
  void forget_undo();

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
  Usage usage;
  Unpublished unpublished;

 private:
  // Returns the change that undoes it.
  Change apply(Change change);
  // Each returns the record that was there.
  std::optional<Record> apply(SettingsRecord record, bool erased);
  std::optional<Record> apply(model::ClusterSecret record, bool erased);
  std::optional<Record> apply(KeyRecord record, bool erased);
  std::optional<Record> apply(RelayRecord record, bool erased);
  std::optional<Record> apply(RoomRecord record, bool erased);
  std::optional<Record> apply(FormationRecord record, bool erased);
  std::optional<Record> apply(SessionRecord record, bool erased);
  std::optional<Record> apply(MembershipRecord record, bool erased);
  std::optional<Record> apply(ExpulsionRecord record, bool erased);
  std::optional<Record> apply(RestrictionRecord record, bool erased);
  std::optional<Record> apply(DepartureRecord record, bool erased);
  std::optional<Record> apply(WriteCountRecord record, bool erased);

  void index(Room& room, SessionRecord& record);
  void unindex(Room& room, const SessionRecord& record);

  std::vector<Change> changes_;
  std::deque<Change> undo_;
  std::size_t unsaved_bytes_ = 0;
};

}  // namespace wilco::control
