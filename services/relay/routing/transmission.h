#pragma once

#include <memory_resource>
#include <vector>

#include "libs/model/net.h"
#include "services/relay/routing/member.h"

namespace wilco::routing {

// A team, a formation, or 0 for the whole of a net. Never reused in a room.
using GroupId = std::uint64_t;

// A transmission's request for a slot in one group.
struct Claim {
  GroupId group = 0;
  bool queued = false;  // False on a net with no slots to run out of.
  bool held = false;
};

// One member talking on one net. Outside routing it is only ever read.
struct Transmission {
  Transmission(Member& talker, model::NetKey net_key, std::pmr::memory_resource* memory)
      : talker(&talker), net_key(net_key), claims(memory), audience(memory) {}

  bool is_on_air() const { return floor == model::Floor::kGranted; }

  // FloorControl's.
  Member* talker;
  model::NetKey net_key;
  const model::Net* net = nullptr;  // Null if the table has no such net.
  model::Floor floor = model::Floor::kUnknown;
  bool incumbent = false;          // It held a slot on the relay that the room has just left.
  std::pmr::vector<Claim> claims;  // Sorted by group.

  // Audiences'.
  std::pmr::vector<Member*> audience;  // All who hear it, and perhaps some who have stopped.
  std::uint64_t scanned_version = 0;
  std::uint64_t pruned_version = 0;
  Time scan_not_before{};
};

// What routing tells its owner. The owner may read the Router in these calls, and not change it.
class RoutingEvents {
 public:
  virtual ~RoutingEvents() = default;

  virtual void on_hearing_started(MemberIndex talker, MemberIndex listener) = 0;
  virtual void on_hearing_ended(MemberIndex talker, MemberIndex listener, Time now) = 0;
  // Going off the air ends every hearing of it, with no call for each.
  virtual void on_air_changed(MemberIndex talker, bool on_air, Time now) = 0;
};

}  // namespace wilco::routing
