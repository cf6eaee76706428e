#include "services/control/core/room_updates.h"

#include "services/control/core/moderation.h"
#include "services/control/core/nets.h"

namespace wilco::control {
namespace {

// Past this many, the whole table costs a relay less.
constexpr std::size_t kMostMembershipsSingly = 256;

model::Session routed_session(const World& world, const SessionRecord& record) {
  model::Session session = record.session;
  session.coordinates = record.coordinates();
  if (const RestrictionRecord* mute = restriction_on(world, Sanction::kMute, record.room, session.player)) {
    session.muted_for = mute->until == kForever ? model::kUntilLifted : mute->until - world.clock.wall;
  }
  return session;
}

void add_settings(const World& world, const Room& room, model::RoomUpdate& update) {
  update.voice_enabled = world.state.settings.voice_enabled && room.record.voice_enabled;
  update.nets = nets_of(world.state, room);
}

void add_endings(const World& world, const RoomDelta& delta, model::RoomUpdate& update) {
  for (const model::EndedSession& ended : delta.ended) {
    const bool undone = world.state.sessions.contains(ended.id);
    if (!undone) update.ended.push_back(ended);
  }
}

}  // namespace

model::RoomUpdate room_snapshot(const World& world, const Room& room, const RoomDelta& delta) {
  model::RoomUpdate update{.room = room.record.name, .snapshot = true};
  add_settings(world, room, update);
  for (const auto& [id, record] : room.formations) update.formations.push_back(record.formation);
  for (const auto& [player, record] : room.expulsions) update.ended.push_back(record.ended);
  add_endings(world, delta, update);
  update.sessions.reserve(room.sessions.size());
  for (const auto& [player, record] : room.sessions) update.sessions.push_back(routed_session(world, record));
  return update;
}

model::RoomUpdate room_changes(const World& world, const Room& room, const RoomDelta& delta,
                               bool takes_memberships) {
  model::RoomUpdate update{.room = room.record.name};
  if (delta.settings || delta.memberships.size() > (takes_memberships ? kMostMembershipsSingly : 0)) {
    add_settings(world, room, update);
  } else {
    for (const auto& [player, net] : delta.memberships)
      update.memberships.push_back({net, player, is_in_private_net(world.state, room, player, net)});
  }
  for (const std::string& id : delta.formations) {
    if (const FormationRecord* record = find_in(room.formations, id)) {
      update.formations.push_back(record->formation);
    } else {
      update.removed_formations.push_back(id);
    }
  }
  add_endings(world, delta, update);
  for (const std::string& player : delta.sessions) {
    if (const SessionRecord* record = find_in(room.sessions, player)) {
      update.sessions.push_back(routed_session(world, *record));
    }
  }
  return update;
}

}  // namespace wilco::control
