#include "services/control/core/moderation.h"

#include <fmt/core.h>

#include <algorithm>

#include "libs/model/text.h"
#include "services/control/core/budget.h"
#include "services/control/core/rooms.h"
#include "services/control/core/sessions.h"

namespace wilco::control {
namespace {

constexpr std::size_t kRestrictionsPerSession = 10;
constexpr int kExpiriesPerPass = 2000;

auto restrictions_in(const State& state, Sanction sanction, const std::string& room) {
  return std::ranges::subrange(state.restrictions.lower_bound({sanction, room}),
                               state.restrictions.lower_bound({sanction, room + '\0'}));
}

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

void end_restriction(World& world, const RestrictionRecord& record, const std::string& why) {
  if (record.key.sanction != Sanction::kKick) emit_restriction(world, record.key, false, why);
  world.state.erase(record);
}

void expel(World& world, const SessionRecord& record, model::CloseReason reason, const std::string& message) {
  const auto& kept = world.state.rooms.at(record.room).expulsions;
  if (kept.size() >= model::kEndedSessionsKept) {
    world.state.erase(
        std::ranges::min_element(kept, {}, [](const auto& entry) { return entry.second.time; })->second);
  }
  world.state.put(ExpulsionRecord{
      record.room, record.session.player, {record.session.id, reason, message}, world.clock.wall, true});
  end_session(world, record, reason, message);
}

Status validate_target(World& world, const RestrictionKey& key) {
  if (!key.room.empty()) WILCO_TRY(check_moderated_room(world, key.room));
  return model::validate_id("player", key.player);
}

std::vector<const SessionRecord*> sessions_under(const State& state, const RestrictionKey& key) {
  std::vector<const SessionRecord*> sessions;
  for (const std::string& name :
       key.room.empty() ? paired_with(state.player_rooms, key.player) : std::vector{key.room}) {
    const Room* room = find_in(state.rooms, name);
    const SessionRecord* record = room != nullptr ? find_in(room->sessions, key.player) : nullptr;
    if (record != nullptr && name.starts_with(key.room_prefix)) sessions.push_back(record);
  }
  return sessions;
}

void put_kick(World& world, const std::string& room, const std::string& player, const std::string& reason,
              WallTime time) {
  world.state.put(RestrictionRecord{
      {Sanction::kKick, room, player}, time + kLapseAfter, reason, world.caller.writer, time});
}

// 0.2.0 kept a kick only as an ExpulsionRecord.
void migrate_kicks(World& world, const Room& room) {
  for (const auto& [player, stored] : room.expulsions) {
    if (stored.settled || stored.ended.reason != model::CloseReason::kKicked) continue;
    ExpulsionRecord record = stored;
    put_kick(world, record.room, player, record.ended.message, world.clock.wall);
    record.settled = true;
    world.state.put(std::move(record));
  }
}

}  // namespace

Result<std::size_t> impose(World& world, RestrictionRecord restriction) {
  const RestrictionKey& key = restriction.key;
  WILCO_TRY(validate_target(world, key));
  WILCO_TRY(model::validate_text("reason", restriction.reason, model::kMaxReasonBytes));
  const RestrictionRecord* old = find_in(world.state.restrictions, key);
  const std::size_t most = kRestrictionsPerSession * world.options.limits.sessions;
  if (old == nullptr && world.state.restrictions.size() >= most) {
    return limit_reached("the number of mutes, kicks and bans", most, "--max-sessions");
  }
  const bool yields = old != nullptr && old->until > restriction.until && old->actor != restriction.actor &&
                      !world.caller.is_operator;
  if (!yields) {
    restriction.created = world.clock.wall;
    if (old != nullptr && restriction.until == kForever) restriction.lapses = old->lapses;
    world.state.put(restriction);
    emit_restriction(world, key, true, restriction.reason);
  }
  const auto sessions = sessions_under(world.state, key);
  for (const SessionRecord* record : sessions) {
    if (key.sanction == Sanction::kBan)
      expel(world, *record, model::CloseReason::kBanned, restriction.reason);
  }
  return sessions.size();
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
  const auto record = find_session(world, room, player);
  const bool is_repeat = !record.ok() && restriction_on(world, Sanction::kKick, room, player) != nullptr;
  if (is_repeat) return {};
  WILCO_TRY(record);
  put_kick(world, room, player, reason, world.clock.wall);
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

void forget_kick(World& world, const std::string& room, const std::string& player) {
  if (const auto* record = find_in(world.state.restrictions, RestrictionKey{Sanction::kKick, room, player}))
    world.state.erase(*record);
}

Status check_moderated_room(World& world, const std::string& room) {
  if (world.state.usage.of_room(room).bytes == 0 || !Usage::is_room(room)) WILCO_TRY(find_room(world, room));
  return {};
}

void erase_restrictions(World& world, const std::string& room) {
  for (const Sanction sanction : {Sanction::kMute, Sanction::kBan, Sanction::kKick}) {
    const auto range = restrictions_in(world.state, sanction, room);
    for (auto at = range.begin(); at != range.end();) world.state.erase((at++)->second);
  }
}

void set_mutes_lapsing(World& world, const std::string& room, bool lapsing) {
  for (const auto& [key, stored] : restrictions_in(world.state, Sanction::kMute, room)) {
    if (stored.until != kForever) continue;
    RestrictionRecord record = stored;
    record.lapses = lapsing ? world.clock.wall + kLapseAfter : kForever;
    world.state.put(std::move(record));
  }
}

void enforce_restrictions(World& world) {
  for (const auto& [name, room] : world.state.rooms) migrate_kicks(world, room);
  for (const auto& [key, restriction] : world.state.restrictions) {
    if (key.sanction == Sanction::kMute || restriction.until <= world.clock.wall) continue;
    const auto reason =
        key.sanction == Sanction::kBan ? model::CloseReason::kBanned : model::CloseReason::kKicked;
    for (const SessionRecord* record : sessions_under(world.state, key)) {
      if (key.sanction == Sanction::kBan || record->admitted <= restriction.created)
        expel(world, *record, reason, restriction.reason);
    }
  }
}

void expire_restrictions(World& world) {
  const auto& ends = world.state.restriction_ends;
  for (int i = 0; i < kExpiriesPerPass && !ends.empty() && ends.begin()->first <= world.clock.wall; ++i)
    end_restriction(world, world.state.restrictions.at(ends.begin()->second), "expired");
}

}  // namespace wilco::control
