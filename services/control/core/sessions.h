#pragma once

#include <bitset>

#include "services/control/core/world.h"

namespace wilco::control {

// A session as a caller describes it. Of `session`, id, has_position and muted_for are not read: it has a
// position if it has coordinates.
struct SessionSpec {
  model::Session session;
  std::optional<WallTime> position_time;
  std::vector<std::string> private_nets;
};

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

// Returns the token. Creates the room, in `region`, if there is none. A ban gives kPermissionDenied.
Result<std::string> admit(World& world, const std::string& room, const SessionSpec& spec,
                          const std::string& request_id = {}, const std::string& region = {});
Status update_session(World& world, const std::string& room, const SessionSpec& spec, SessionMask mask);
Status remove_session(World& world, const std::string& room, const std::string& player);

// Makes a session, which must exist, match the spec. A change of team ends nothing here.
Status restate_session(World& world, Room& room, const SessionSpec& spec);

// Takes a copy, as the stored record goes.
void end_session(World& world, SessionRecord record, model::CloseReason reason,
                 const std::string& message = {});

std::string token_of(const State& state, const SessionRecord& record);

}  // namespace wilco::control
