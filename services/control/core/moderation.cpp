#include "services/control/core/moderation.h"

#include <fmt/core.h>

#include <algorithm>

#include "libs/model/text.h"
#include "services/control/core/rooms.h"
#include "services/control/core/sessions.h"

namespace wilco::control {
namespace {

// Those of one player that have no room.
std::vector<const RestrictionRecord*> wide_restrictions(const State& state, Sanction sanction,
                                                        const std::string& player) {
  std::vector<const RestrictionRecord*> found;
  for (auto at = state.restrictions.lower_bound({sanction, "", player}); at != state.restrictions.end();
       ++at) {
    if (at->first.sanction != sanction || !at->first.room.empty() || at->first.player != player) break;
    found.push_back(&at->second);
  }
  return found;
}

void emit_restriction(World& world, const RestrictionKey& key, bool imposed, const std::string& reason) {
  using enum Event::Kind;
  const bool mute = key.sanction == Sanction::kMute;
  const Event::Kind kind = imposed ? (mute ? kMuted : kBanned) : (mute ? kUnmuted : kUnbanned);
  world.emit({.kind = kind,
              .room = key.room,
              .player = key.player,
              .reason = reason,
              .room_prefix = key.room_prefix});
}

void end_restriction(World& world, RestrictionRecord record, const std::string& why) {
  emit_restriction(world, record.key, false, why);
  world.state.erase(std::move(record));
}

void expel(World& world, const SessionRecord& record, model::CloseReason reason, const std::string& message) {
  const auto& kept = world.state.rooms.at(record.room).expulsions;
  if (kept.size() >= model::kEndedSessionsKept) {
    world.state.erase(
        std::ranges::min_element(kept, {}, [](const auto& entry) { return entry.second.time; })->second);
  }
  world.state.put(ExpulsionRecord{
      record.room, record.session.player, {record.session.id, reason, message}, world.clock.wall});
  end_session(world, record, reason, message);
}

Status validate_target(World& world, const RestrictionKey& key) {
  if (!key.room.empty()) WILCO_TRY(find_room(world, key.room));
  return model::validate_id("player", key.player);
}

}  // namespace

Result<std::size_t> impose(World& world, RestrictionRecord restriction) {
  const RestrictionKey& key = restriction.key;
  WILCO_TRY(validate_target(world, key));
  WILCO_TRY(model::validate_text("reason", restriction.reason, model::kMaxReasonBytes));
  const std::size_t most = 10 * world.options.limits.sessions;
  if (world.state.restrictions.size() >= most && !world.state.restrictions.contains(key)) {
    return limit_reached("the number of mutes and bans", most, "--max-sessions");
  }
  restriction.created = world.clock.wall;
  world.state.put(restriction);
  emit_restriction(world, key, true, restriction.reason);

  std::size_t sessions = 0;
  const auto rooms =
      key.room.empty() ? paired_with(world.state.player_rooms, key.player) : std::vector{key.room};
  for (const std::string& room : rooms) {
    const SessionRecord* record = find_in(world.state.rooms.at(room).sessions, key.player);
    if (record == nullptr || !room.starts_with(key.room_prefix)) continue;
    ++sessions;
    if (key.sanction == Sanction::kBan)
      expel(world, *record, model::CloseReason::kBanned, restriction.reason);
  }
  return sessions;
}

Result<bool> lift(World& world, const RestrictionKey& key) {
  WILCO_TRY(validate_target(world, key));
  if (!key.room.empty()) {
    const RestrictionRecord* record = find_in(world.state.restrictions, key);
    if (record == nullptr) return false;
    end_restriction(world, *record, "");
    return true;
  }
  bool lifted = false;
  for (const RestrictionRecord* record : wide_restrictions(world.state, key.sanction, key.player)) {
    if (!record->key.room_prefix.starts_with(key.room_prefix)) continue;
    end_restriction(world, *record, "");
    lifted = true;
  }
  return lifted;
}

Status kick(World& world, const std::string& room, const std::string& player, const std::string& reason) {
  WILCO_TRY(model::validate_text("reason", reason, model::kMaxReasonBytes));
  const Room* found = find_in(world.state.rooms, room);
  if (found != nullptr && stands_kicked(*found, player)) return {};  // A retry.
  const auto record = find_session(world, room, player);
  WILCO_TRY(record);
  expel(world, **record, model::CloseReason::kKicked, reason);
  return {};
}

const RestrictionRecord* restriction_on(const World& world, Sanction sanction, const std::string& room,
                                        const std::string& player) {
  if (world.state.restrictions.empty()) return nullptr;
  const RestrictionRecord* longest =
      find_in(world.state.restrictions, RestrictionKey{sanction, room, player});
  for (const RestrictionRecord* wide : wide_restrictions(world.state, sanction, player)) {
    if (room.starts_with(wide->key.room_prefix) && (longest == nullptr || wide->until > longest->until))
      longest = wide;
  }
  return longest != nullptr && longest->until > world.clock.wall ? longest : nullptr;
}

Status refuse_if_banned(const World& world, const std::string& room, const std::string& player) {
  const RestrictionRecord* ban = restriction_on(world, Sanction::kBan, room, player);
  if (ban == nullptr) return {};
  return Error{ErrorCode::kPermissionDenied,
               fmt::format("player {} is banned{}", model::quoted(player),
                           ban->reason.empty() ? "" : ": " + model::printable(ban->reason))};
}

bool stands_kicked(const Room& room, const std::string& player) {
  const ExpulsionRecord* record = find_in(room.expulsions, player);
  return record != nullptr && !record->readmitted && record->ended.reason == model::CloseReason::kKicked;
}

void note_readmission(World& world, Room& room, const std::string& player) {
  if (!stands_kicked(room, player)) return;
  ExpulsionRecord record = room.expulsions.at(player);
  record.readmitted = true;
  world.state.put(std::move(record));
}

void expire_restrictions(World& world) {
  const auto& ends = world.state.restriction_ends;
  while (!ends.empty() && ends.begin()->first <= world.clock.wall) {
    end_restriction(world, world.state.restrictions.at(ends.begin()->second), "expired");
  }
}

}  // namespace wilco::control
