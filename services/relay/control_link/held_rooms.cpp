#include "services/relay/control_link/held_rooms.h"

#include <algorithm>

namespace wilco::relay {

void HeldRooms::follow(const model::Feed& feed) {
  for (const std::string& room : feed.closed_rooms)
    epochs_.erase(epochs_.lower_bound({room, 0}), epochs_.upper_bound({room, UINT32_MAX}));
  if (feed.snapshot) {
    decltype(epochs_) listed;
    for (const model::RoomUpdate& update : feed.rooms)
      listed.insert(epochs_.extract({update.room, update.worker}));
    epochs_ = std::move(listed);
  }
  for (const model::RoomUpdate& update : feed.rooms) {
    if (!update.snapshot) continue;
    model::Epoch& epoch = epochs_[{update.room, update.worker}];
    epoch = std::max(epoch, update.epoch);
  }
}

void HeldRooms::release(const std::vector<model::HeldRoom>& released) {
  for (const model::HeldRoom& held : released) {
    const auto found = epochs_.find({held.room, held.worker});
    if (found != epochs_.end() && found->second == held.epoch) epochs_.erase(found);
  }
}

std::vector<model::HeldRoom> HeldRooms::list() const {
  std::vector<model::HeldRoom> rooms;
  rooms.reserve(epochs_.size());
  for (const auto& [key, epoch] : epochs_) rooms.push_back({key.first, key.second, epoch});
  return rooms;
}

}  // namespace wilco::relay
