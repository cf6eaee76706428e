#pragma once

#include "services/control/core/room_updates.h"

namespace wilco::control {

// The rooms that one relay is owed, given out a little at a time as its stream takes them. So neither side
// ever holds a second copy of the whole state, however large that is.
//
// Changes go first, then small rooms, then large ones, so that a mute does not wait for a load. The queue
// remembers the revision from which each room has been owed: a feed may claim only the one before the oldest.
class FeedQueue {
 public:
  // `complete_up_to` is the last revision that is whole without this.
  void add(const Room& room, std::uint32_t worker, const RoomDelta& delta, bool snapshot, bool is_large,
           model::Revision complete_up_to);
  // Moves a bounded amount to the feed. The state must have no unsaved changes.
  void fill(const World& world, RelayProcess& relay,
            const std::shared_ptr<const model::NetTable>& default_nets, model::Feed& feed);

  bool empty() const { return owed_.empty(); }
  bool owes(const std::string& room, std::uint32_t worker) const { return owed_.contains({room, worker}); }
  model::Revision complete_up_to(model::Revision published) const {
    return revisions_.empty() ? published : *revisions_.begin();
  }
  // Lists the rooms that are still owed, which a snapshot feed would otherwise end.
  void list_owed(model::Feed& feed) const;

 private:
  enum class Priority : std::uint8_t { kChange, kSmallRoom, kLargeRoom };
  using Key = std::pair<std::string, std::uint32_t>;  // Room, worker.
  using Turn = std::pair<Priority, std::uint64_t>;
  struct Owed {
    PendingUpdate update;
    Turn turn;
    std::multiset<model::Revision>::iterator revision;
    bool relay_has_pieces = false;
  };
  using OwedRooms = std::map<Key, Owed>;

  void set_priority(OwedRooms::iterator entry, Priority priority);
  void remove(OwedRooms::iterator entry);

  OwedRooms owed_;
  std::map<Turn, OwedRooms::iterator> turns_;
  std::multiset<model::Revision> revisions_;
  std::uint64_t turns_given_ = 0;
};

// The home learns of its own placement with the room, before the others do.
model::Placement placement_for(const RoomPlacement& room, const RelayProcess& relay);

}  // namespace wilco::control
