#pragma once

// A room in the form that relays take.

#include "services/control/core/world.h"

namespace wilco::control {

// What one worker has yet to be told of one room. It names what has changed and holds none of it, so changes
// that wait cost little, and only the latest of each is sent.
class PendingUpdate {
 public:
  void add(const RoomDelta& delta);
  // In place of all that was pending, and of any pieces already taken.
  void start_snapshot();

  // The next piece, or the update that ends them. The worker and the epoch are left to the caller.
  model::RoomUpdate take(const World& world, const Room& room, const RelayProcess& relay,
                         const std::shared_ptr<const model::NetTable>& default_nets);

 private:
  // Returns false if it stopped at `most_bytes`, with more to come.
  bool take_sessions(const World& world, const Room& room, std::size_t most_bytes, model::RoomUpdate& update);
  void add_formations(const Room& room, model::RoomUpdate& update) const;

  RoomDelta delta_;
  bool is_snapshot_ = false;
  std::optional<std::string> next_player_;  // A snapshot has yet to take the sessions from here on.
  bool follows_pieces_ = false;
};

}  // namespace wilco::control
