#pragma once

// Who belongs to which formation and private net in one room.

#include <optional>

#include "libs/model/feed.h"
#include "libs/room/by_name.h"

namespace wilco::room {

struct FormationRecord {
  std::string room;
  model::Formation formation;
  bool implicit = false;  // Made by naming it for a session; it goes with its last member.
  std::string owner;      // The id of a key. The rules do not read it.

  bool operator==(const FormationRecord&) const = default;
};

// Overrides, for one player, the members that a net table lists.
struct MembershipRecord {
  std::string room;
  std::string player;
  std::string net;
  bool member = false;
  std::string owner;
};

// A player who has no session but still holds places that they had in `team`. Those places end if the
// player comes back in another team. The record goes when no such place is left.
struct DepartureRecord {
  std::string room;
  std::string player;
  std::string team;
  std::vector<std::string> anchors;   // The formations that they led when they left, and still lead.
  std::vector<std::string> new_nets;  // Private nets given to them since. Those are for their next team.
};

// The records, with their indexes.
struct Groups {
  // Each puts the record in place of its namesake, or erases that one, and returns what was there.
  std::optional<FormationRecord> apply(FormationRecord record, bool erased);
  std::optional<MembershipRecord> apply(MembershipRecord record, bool erased);
  std::optional<DepartureRecord> apply(DepartureRecord record, bool erased);

  // Call these as sessions are stored and erased.
  void add_member(const model::Session& session);
  void remove_member(const model::Session& session) { members.erase({session.formation, session.player}); }

  ByName<FormationRecord> formations;
  std::map<NamePair, MembershipRecord> memberships;  // By player, then net.
  ByName<DepartureRecord> departures;                // By player.
  std::set<NamePair> members;                        // Formation, player.
  std::set<NamePair> anchors;                        // Player, formation.
  std::set<NamePair> children;                       // Parent, formation.
};

// The same, for any map of records.
template <typename Map, typename Record>
std::optional<Record> replace_in(Map& map, typename Map::key_type key, Record record, bool erased) {
  const auto found = map.find(key);
  if (found == map.end()) {
    if (!erased) map.emplace(std::move(key), std::move(record));
    return std::nullopt;
  }
  std::swap(found->second, record);
  if (erased) map.erase(found);
  return record;
}

}  // namespace wilco::room
