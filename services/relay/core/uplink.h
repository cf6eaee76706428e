#pragma once

#include "services/relay/core/hosted_room.h"

namespace wilco::relay {

// Opens a sealed packet and acts on its records. Returns the room that it concerned, if it was genuine.
HostedRoom* handle_uplink(Context& context, const Path& path, Bytes datagram, Time now);

}  // namespace wilco::relay
