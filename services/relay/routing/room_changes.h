#pragma once

#include "services/relay/routing/router.h"

namespace wilco::routing {

// What an update did to a room, as far as the Router's owner needs to know.
struct RoomChanges {
  bool may_narrow = false;           // Someone may have lost the right to hear someone.
  bool concerns_everyone = false;    // The nets, or the room's switch for voice.
  std::vector<std::string> players;  // Those whose own situation may have changed. Some may be absent.
  std::vector<const Member*> added;
};

// Applies all of an update but the sessions that it ends, which the owner has removed, and settles the room.
RoomChanges apply_update(Router& router, const model::RoomUpdate& update, NetCatalogCache& catalogs,
                         Time now);

}  // namespace wilco::routing
