#include "services/control/core/expiry.h"

#include "services/control/core/presence.h"
#include "services/control/core/rooms.h"
#include "services/control/core/sessions.h"
#include "services/control/core/write_counts.h"

namespace wilco::control {
namespace {

// After an outage every clock starts together, so everything may fall due together.
constexpr std::size_t kChangesPerPass = 2000;

// Returns when to look again.
Time expire_sessions(World& world, Room& room) {
  const Time now = world.clock.now;
  Time next = now + world.options.session_ttl;
  for (auto at = room.sessions.begin(); at != room.sessions.end();) {
    SessionRecord& record = (at++)->second;
    const Presence& presence = record.presence;
    if (presence.connected && now >= presence.reported_at + kConnectionStaleAfter)
      mark_disconnected(world, room, record);
    const Time due = presence.connected
                         ? presence.reported_at + kConnectionStaleAfter
                         : std::max(presence.active_at, room.active_at) + world.options.session_ttl;
    if (due <= now) {
      note_expiry(world, room, record.caller_id);
      end_session(world, record, model::CloseReason::kExpired);
    } else {
      next = std::min(next, due);
    }
  }
  return next;
}

void check_room(World& world, Room& room) {
  const Time next = expire_sessions(world, room);
  room.check_at = next;
  if (!room.sessions.empty() || room.record.persistent) return;
  room.empty_since = std::min(room.empty_since, world.clock.now);
  const Time due = std::max(room.empty_since, room.active_at) + world.options.room_ttl;
  room.check_at = std::min(next, due);
  if (due <= world.clock.now) expire_room(world, room);
}

}  // namespace

void expire_idle(World& world) {
  const std::size_t enough = world.state.mark() + kChangesPerPass;
  for (auto at = world.state.rooms.begin(); at != world.state.rooms.end();) {
    Room& room = (at++)->second;
    // Nobody can connect to a room that has no relay, so that time is not held against them.
    if (world.fleet.is_unplaced(room.record.name)) room.active_at = world.clock.now;
    if (room.check_at <= world.clock.now && world.state.mark() < enough) check_room(world, room);
  }
}

void restart_expiry_clocks(World& world) {
  for (auto& [name, room] : world.state.rooms) room.active_at = world.clock.now;
}

}  // namespace wilco::control
