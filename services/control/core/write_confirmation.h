#pragma once

#include "services/control/core/placement_table.h"
#include "services/control/core/relay_registry.h"

namespace wilco::control {

// Says when a write is applied: when no relay can still be routing by the state before it.
//
// An attached relay acknowledges each revision. A lost relay cannot, and control cannot tell a dead one from
// one that is cut off and still serving: a split brain. This is control's half of the guard against that.
//
// The relay's half is that once it has lost control, its clients ask the other relays about once a second
// where their room is. The first to hear of a higher epoch carries proof of it back, and the relay gives the
// room up within 2.5 s (1.5 s of hand-over, then 1 s of lingering). If it has had no clients to do the
// asking, it forwards nothing for 2 s after the first comes. So a lost relay is suspected of serving each
// room that it held until Options::fencing_delay, which covers those times, has passed since the room's new
// home was announced.
//
// That needs clients to know of a relay that control still has. If a relay fell silent knowing of none, it is
// isolated, and time proves nothing: it stays suspected until it returns, an operator says that it has gone,
// or it is forgotten. Suspicion ends at once when the same process attaches again, or another at its address.
class WriteConfirmation {
 public:
  WriteConfirmation(FleetContext& context, const RelayRegistry& relays, const PlacementTable& placements)
      : context_(context), relays_(relays), placements_(placements) {}

  // `missed_feeds`: it may also serve a room that has been closed, and so is not among `rooms`.
  void suspect(const RelayProcess& relay, const std::vector<std::string>& rooms, bool missed_feeds);
  void clear(const RelayProcess& relay) { suspects_.erase(&relay); }
  bool is_suspected(const RelayProcess& relay) const { return suspects_.contains(&relay); }
  void note_closed(const std::string& room);
  void tick();

  bool is_applied_in(const RoomPlacement& room, model::Revision revision) const;
  bool is_applied_everywhere(model::Revision revision) const;
  bool all_attached_have(model::Revision revision) const;

 private:
  struct Suspicion {
    std::set<std::string> rooms;
    Time since{};                  // When it was lost, or was last isolated.
    Time closed_at = Time::min();  // When one of its rooms was last closed.
    bool is_logged = false;
  };

  bool is_isolated(const RelayProcess& relay) const;
  // Returns whether it is over.
  bool age(const RelayProcess& relay, Suspicion& suspicion);

  FleetContext& context_;
  const RelayRegistry& relays_;
  const PlacementTable& placements_;
  std::map<const RelayProcess*, Suspicion> suspects_;
};

}  // namespace wilco::control
