#include "services/relay/core/directory.h"

#include <algorithm>

namespace wilco::relay {

void Directory::apply(const model::Feed& feed) {
  revision_ = feed.snapshot ? feed.revision : std::max(revision_, feed.revision);
  if (feed.snapshot) placements_.clear();
  if (feed.secrets) secrets_ = *feed.secrets;
  if (feed.entry_addresses) entry_addresses_ = *feed.entry_addresses;
  for (const std::string& room : feed.closed_rooms) placements_.erase(room);
  for (const model::Placement& placement : feed.placements) place(placement);
}

void Directory::place(const model::Placement& placement) {
  model::Placement& known = placements_[placement.room];
  if (placement.epoch >= known.epoch) known = placement;
}

const model::ClusterSecret* Directory::find_secret(std::uint32_t id) const {
  const auto found = std::ranges::find(secrets_, id, &model::ClusterSecret::id);
  return found == secrets_.end() ? nullptr : &*found;
}

const model::Placement* Directory::find_room(const std::string& room) const {
  const auto found = placements_.find(room);
  return found == placements_.end() ? nullptr : &found->second;
}

}  // namespace wilco::relay
