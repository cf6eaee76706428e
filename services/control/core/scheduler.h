#pragma once

#include <functional>

#include "services/control/core/placement_table.h"
#include "services/control/core/relay_registry.h"

namespace wilco::control {

// Chooses each room's worker, and when the room should move.
//
// A room that nobody can serve where it is goes at once to the best worker there is. A room that works is
// moved only by choice: in a drain, off a hot worker, or back to its region. Such a move must lose nothing,
// so it waits for a worker that players have reached, keeps to the pace at which that one can admit them,
// and is undone if they do not get there.
class Scheduler {
 public:
  Scheduler(FleetContext& context, RelayRegistry& relays, PlacementTable& placements)
      : context_(context), relays_(relays), placements_(placements) {}

  // For a room with no home.
  void place(RoomPlacement& room);
  void place_unplaced();
  // Makes the moves that are due. Call it about every 100 ms.
  void rebalance();
  // A former home says that some of the room's players do not get to the new one.
  void undo_move(RelayProcess& relay, const model::HeldRoom& held);

 private:
  std::optional<WorkerRef> best_worker(const RoomPlacement& room, bool has_players);
  std::optional<WorkerRef> last_resort(const RoomPlacement& room);
  std::size_t connected_in(const RoomPlacement& room) const;

  void evacuate(WorkerRef source);
  void drain(WorkerRef source);
  void shed(WorkerRef source);
  void return_to_regions();
  bool move_by_choice(RoomPlacement& room, const std::function<bool(WorkerRef)>& is_better);

  FleetContext& context_;
  RelayRegistry& relays_;
  PlacementTable& placements_;
  Time next_return_{};

  // Of the present call of rebalance().
  std::size_t sessions_moved_ = 0;
  std::set<const RelayProcess*> slow_to_load_;
};

}  // namespace wilco::control
