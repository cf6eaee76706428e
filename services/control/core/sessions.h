#pragma once

#include "libs/room/sessions.h"
#include "services/control/core/world.h"

namespace wilco::control {

using room::SessionField;
using room::SessionMask;
using enum room::SessionField;

// A session as a caller describes it. Of `session`, id, has_position and muted_for are not read: it has a
// position if it has coordinates.
struct SessionSpec {
  model::Session session;
  std::optional<WallTime> position_time;
  std::vector<std::string> private_nets;
};

// Returns the token. Creates the room, in `region`, if there is none. A ban gives kPermissionDenied.
Result<std::string> admit(World& world, const std::string& room, const SessionSpec& spec,
                          const std::string& request_id = {}, const std::string& region = {});
Status update_session(World& world, const std::string& room, const SessionSpec& spec, SessionMask mask);
Status remove_session(World& world, const std::string& room, const std::string& player);

// The steps of those, for commands on a whole room.
room::SessionChange change_from(const SessionSpec& spec, SessionMask mask = room::kSessionsOwnFields);
// In place of the player's session, if they have one.
Status start_session(World& world, Room& room, room::SessionChange change,
                     std::optional<WallTime> position_time, const std::string& request_id);
// `record` is a copy of the player's, perhaps with a new owner.
Status change_session(World& world, SessionRecord record, room::SessionChange change,
                      std::optional<WallTime> position_time);
void end_session(World& world, const SessionRecord& record, model::CloseReason reason,
                 const std::string& message = {});

}  // namespace wilco::control
