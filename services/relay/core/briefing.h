#pragma once

#include "libs/wire/messages.h"
#include "services/relay/routing/room.h"

namespace wilco::relay {

// The room as one member may know it.
wire::Briefing make_briefing(const routing::Room& room, const routing::Member& member, Time now);

}  // namespace wilco::relay
