#include "services/control/core/room_updates.h"

#include "libs/model/feed_size.h"
#include "services/control/core/moderation.h"
#include "services/control/core/nets.h"

namespace wilco::control {
namespace {

// Past this many, the whole table costs a relay less.
constexpr std::size_t kMostMembershipsSingly = 256;
constexpr std::size_t kPieceBytes = 256 << 10;

model::Session routed_session(const World& world, const SessionRecord& record) {
  model::Session session = record.session;
  session.coordinates = record.coordinates();
  if (const RestrictionRecord* mute = restriction_on(world, Sanction::kMute, record.room, session.player)) {
    session.muted_for = mute->until == kForever ? model::kUntilLifted : mute->until - world.clock.wall;
  }
  return session;
}

// `shared` is null for a relay that needs a copy of the table for each room.
void add_settings(const World& world, const Room& room, std::shared_ptr<const model::NetTable> shared,
                  model::RoomUpdate& update) {
  update.voice_enabled = world.state.settings.voice_enabled && room.record.voice_enabled;
  if (room.record.nets || !shared) {
    update.nets = nets_of(world.state, room);
    return;
  }
  update.shared_nets = std::move(shared);
  for (const auto& [key, record] : room.memberships)
    update.memberships.push_back({record.net, record.player, record.member});
}

}  // namespace

void PendingUpdate::add(const RoomDelta& delta) {
  delta_.ended.append_range(delta.ended);
  for (const std::string& player : delta.sessions) {
    if (!next_player_ || player < *next_player_) delta_.sessions.insert(player);
  }
  if (is_snapshot_) return;
  delta_.settings = delta_.settings || delta.settings;
  delta_.formations.insert_range(delta.formations);
  delta_.memberships.insert_range(delta.memberships);
}

// Endings are kept, so that those clients are told why.
void PendingUpdate::start_snapshot() {
  delta_ = {.settings = true, .ended = std::move(delta_.ended)};
  is_snapshot_ = true;
  next_player_ = "";
  follows_pieces_ = false;
}

model::RoomUpdate PendingUpdate::take(const World& world, const Room& room, const RelayProcess& relay,
                                      const std::shared_ptr<const model::NetTable>& default_nets) {
  model::RoomUpdate update{.room = room.record.name, .follows_pieces = follows_pieces_};
  if (!take_sessions(world, room, relay.extended ? kPieceBytes : SIZE_MAX, update)) {
    update.is_piece = follows_pieces_ = true;
    return update;
  }
  update.snapshot = is_snapshot_;
  if (delta_.settings || delta_.memberships.size() > (relay.takes_memberships ? kMostMembershipsSingly : 0)) {
    add_settings(world, room, relay.extended ? default_nets : nullptr, update);
  } else {
    for (const auto& [player, net] : delta_.memberships)
      update.memberships.push_back({net, player, is_in_private_net(world.state, room, player, net)});
  }
  add_formations(room, update);
  if (is_snapshot_) {
    for (const auto& [player, record] : room.expulsions) update.ended.push_back(record.ended);
  }
  for (const model::EndedSession& ended : delta_.ended) {
    const bool undone = world.state.sessions.contains(ended.id);
    if (!undone) update.ended.push_back(ended);
  }
  return update;
}

bool PendingUpdate::take_sessions(const World& world, const Room& room, std::size_t most_bytes,
                                  model::RoomUpdate& update) {
  std::size_t bytes = 0;
  const auto take_one = [&](const SessionRecord& record) {
    bytes += model::approximate_size(update.sessions.emplace_back(routed_session(world, record)));
  };
  if (next_player_) {
    for (auto at = room.sessions.lower_bound(*next_player_); at != room.sessions.end(); ++at) {
      if (bytes >= most_bytes) {
        next_player_ = at->first;
        return false;
      }
      take_one(at->second);
    }
    next_player_.reset();
  }
  for (auto& players = delta_.sessions; !players.empty(); players.erase(players.begin())) {
    if (bytes >= most_bytes) return false;
    if (const SessionRecord* record = find_in(room.sessions, *players.begin())) take_one(*record);
  }
  return true;
}

void PendingUpdate::add_formations(const Room& room, model::RoomUpdate& update) const {
  if (is_snapshot_) {
    for (const auto& [id, record] : room.formations) update.formations.push_back(record.formation);
  }
  for (const std::string& id : delta_.formations) {
    if (const FormationRecord* record = find_in(room.formations, id)) {
      update.formations.push_back(record->formation);
    } else {
      update.removed_formations.push_back(id);
    }
  }
}

}  // namespace wilco::control
