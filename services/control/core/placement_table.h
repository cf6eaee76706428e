#pragma once

#include "services/control/core/fleet_context.h"
#include "services/control/core/relay_process.h"

namespace wilco::control {

// A worker that serves a room. Its relay is attached.
struct Holder : WorkerRef {
  model::Epoch epoch{};
  bool needs_snapshot = true;
};

// Where a room is. This is never stored: a new leader learns it from the relays.
struct RoomPlacement {
  std::string region;
  std::size_t sessions = 0;
  bool awaits_adoption = false;  // It is from an earlier term, and a relay may yet claim it.

  model::Epoch epoch{};  // The highest known.
  std::optional<Holder> home;
  std::vector<Holder> former_homes;  // They are handing it over.
  Time moved_at{};
  model::Revision sent_in{};   // The revision that takes the room to its home.
  model::Placement announced;  // Lags behind `home` until that has the room.
  Time announced_at{};

  // After a move that its players could not follow.
  bool is_going_back = false;
  Time stays_until{};
  int moves_undone = 0;
  std::string failed_target;  // A relay's name.

  const std::string& room() const { return announced.room; }
  bool is_announced() const { return home && announced.epoch == epoch; }
  bool is_loaded_at_home() const { return home && home->relay->applied >= sent_in; }
  const Holder* holder_at(const WorkerRef& worker) const;
};

// Which workers hold each room, and control's side of the hand-over from one to the next.
//
// A room has at most one home. Each move gives it a higher epoch, and the highest wins, at relays and at
// clients. A move has three steps, so that players always have a relay that can serve them:
//
//   1. Loading. The new home is sent the room. Everyone else still believes in the old one.
//   2. Announced. The new home has acknowledged it, so all relays are told. The old one tells its clients,
//      who connect to the new while they keep the old.
//   3. Released. The old one reports that its clients have gone.
//
// Until step 3 the old one is a former home. It gets every change to the room, and a write is not applied
// until it has acknowledged it too. A move back to it, if players cannot follow, is a move like any other.
// Step 1 is skipped when no former home is fit to serve.
class PlacementTable {
 public:
  explicit PlacementTable(FleetContext& context);

  // Returns null if it is open already.
  RoomPlacement* open(const std::string& room, const std::string& region);
  static void resize(RoomPlacement& room, std::size_t sessions);
  void close(const std::string& room);

  void move(RoomPlacement& room, WorkerRef target);
  void announce_loaded();
  void release(RelayProcess& relay, const model::HeldRoom& held);
  // Takes a relay's word that it has the room.
  void adopt(RelayProcess& relay, const model::HeldRoom& held);
  // Returns the rooms that it held.
  std::vector<std::string> remove_holders(const RelayProcess& relay);

  RoomPlacement* find(const std::string& room) { return find_in(rooms_, room); }
  const RoomPlacement* find(const std::string& room) const { return find_in(rooms_, room); }
  RoomPlacement& at(const std::string& room) { return rooms_.at(room); }
  ByName<RoomPlacement>& all() { return rooms_; }
  const std::set<std::string>& unplaced() const { return unplaced_; }
  const std::set<std::string>& loading() const { return loading_; }
  const std::set<std::string>& out_of_region() const { return out_of_region_; }
  // For each relay that has former homes: how many rooms they are handing over.
  std::map<const RelayProcess*, std::size_t> hand_over_counts() const;

  // For the publisher, which clears them.
  std::set<std::string> rooms_needing_snapshot;
  std::set<std::string> placements_changed;

 private:
  void set_home(RoomPlacement& room, std::optional<Holder> home);
  void add_former_home(RoomPlacement& room, const Holder& holder);
  std::size_t remove_former_homes(RoomPlacement& room, const auto& predicate);
  void announce(RoomPlacement& room);

  FleetContext& context_;
  ByName<RoomPlacement> rooms_;
  std::set<std::string> unplaced_;
  std::set<std::string> loading_;
  std::set<std::string> handing_over_;
  std::set<std::string> out_of_region_;
};

}  // namespace wilco::control
