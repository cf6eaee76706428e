#include "services/relay/routing/router.h"

namespace wilco::routing {

void Router::remove(const std::vector<MemberIndex>& indexes, Time now) {
  if (indexes.empty()) return;
  std::vector<Member*> members;
  for (const MemberIndex index : indexes) floor_.release(*members.emplace_back(&roster_.at(index)), now);
  audiences_.remove(members, [&](auto&& visit) { floor_.for_each_transmission(visit); });
  for (Member* member : members) roster_.remove(*member);
}

void Router::settle(Time now) {
  audiences_.on_rules_changed();
  floor_.review_all(now);
}

void Router::move(MemberIndex member, const model::Vec3& coordinates) {
  roster_.move(roster_.at(member), coordinates);
  audiences_.on_moved();
}

void Router::release_floor(MemberIndex talker, Time now) {
  floor_.release(roster_.at(talker), now);
  floor_.rebalance(now);
}

void Router::update_audience(MemberIndex talker, Time now) {
  Transmission* transmission = roster_.at(talker).transmission;
  if (transmission != nullptr && transmission->is_on_air()) audiences_.update(*transmission, now);
}

}  // namespace wilco::routing
