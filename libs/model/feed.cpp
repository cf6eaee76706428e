#include "libs/model/feed.h"

#include <algorithm>

namespace wilco::model {

void Membership::apply_to(NetTable& nets) const {
  const auto found = std::ranges::find(nets, net, &Net::id);
  if (found == nets.end()) return;
  std::vector<std::string>& members = found->members;
  const auto place = std::ranges::lower_bound(members, player);
  const bool is_listed = place != members.end() && *place == player;
  if (member && !is_listed) members.insert(place, player);
  if (!member && is_listed) members.erase(place);
}

}  // namespace wilco::model
