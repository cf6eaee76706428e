#pragma once

#include <cstdint>
#include <string_view>

namespace wilco::model {

// The numbers of these enums are on the wire.

// Whether a transmission is on the air, and if not, why.
enum class Floor : std::uint8_t {
  kUnknown,  // The relay has not said yet.
  kGranted,
  kBusy,  // Every slot is taken. It goes on the air when one comes free.
  kMuted,
  kNotMember,   // No team, formation, position or membership; or no such net.
  kNotAllowed,  // Outside the session's transmit_nets.
  kVoiceOff,
};

// Why a client has no connection, and will not try again.
enum class CloseReason : std::uint8_t {
  kLeft,       // The client itself.
  kTokenVoid,  // The session is not known.
  kRemoved,    // By the game.
  kReplaced,   // The player was admitted again.
  kKicked,
  kBanned,
  kExpired,
  kRoomClosed,
  kDisplaced,  // Another client took the token.
  kWrongVersion,
  kUnreachable,  // No relay answered a first join. Never sent.
};

// In snake case, for logs and JSON.
std::string_view to_string(Floor floor);
std::string_view to_string(CloseReason reason);

// A sentence for people.
std::string_view describe(CloseReason reason);

}  // namespace wilco::model
