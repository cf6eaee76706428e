#pragma once

#include <string>

#include "services/control/core/records.h"

namespace wilco::control {

struct Event {
  // Numbered as the API's EventKind.
  enum class Kind : std::uint8_t {
    kJoined = 2,
    kLeft,
    kConnected,
    kDisconnected,
    kTransmissionStarted,
    kTransmissionEnded,
    kMuted,
    kUnmuted,
    kBanned,
    kUnbanned,
    kRoomCreated,
    kRoomDeleted,
    kRoomPlaced,
    kRelayUp,
    kRelayDown,
    kTokenRenewed,
  };

  Kind kind = Kind::kJoined;
  std::string room;
  std::string player;
  std::string net;
  std::string relay;
  std::string reason;
  std::string room_prefix;  // Of a mute or ban that has no room.
  WallTime time{};
};

}  // namespace wilco::control
