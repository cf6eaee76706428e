#pragma once

// Every route by which a session starts, changes or ends.

#include <bitset>

#include "libs/room/model.h"

namespace wilco::room {

// The numbers are stored.
enum SessionField : std::uint8_t {
  kCallsign,
  kTeam,
  kPosition,
  kFormation,
  kTransmitNets,
  kPriority,
  kMonitor,
  kBlockedPlayers,
  kPrivateNets,
  kSessionFieldCount,
};
using SessionMask = std::bitset<kSessionFieldCount>;

// All but the private nets, which are not part of a model::Session.
inline constexpr SessionMask kSessionsOwnFields{(1U << kPrivateNets) - 1};

// What one call says of one session.
struct SessionChange {
  model::Session session;
  SessionMask mask = kSessionsOwnFields;  // With kPrivateNets, the player leaves all other private nets.
  std::vector<std::string> private_nets;  // To join.
  std::vector<std::string> anchors;       // The formations whose anchor the same call makes this player.
};

// Starts or changes a session. If that puts the player in another team than the last that they had, every
// formation, anchor and private net that they had then ends, except those that this change gives.
Status put_session(Model& room, SessionChange change);

// The player leaves their formation and the nets that they joined. They stay an anchor, and on the nets
// whose table lists them, in case they come back to the same team.
void end_session(Model& room, const std::string& player);

// Of the position, only whether there is one counts.
SessionMask differences(const model::Session& a, const model::Session& b);

}  // namespace wilco::room
