#include "services/control/core/budget.h"

#include <fmt/core.h>

#include "libs/model/text.h"

namespace wilco::control {
namespace {

constexpr std::size_t kFormationsPerSession = 2;
constexpr std::size_t kMembershipsPerSession = 10;
// Together under 4 MiB, so that a room's nets fit in one reply to a gRPC client with default settings.
constexpr std::size_t kMostTableBytes = 2'000'000;
constexpr std::size_t kMostAddedMemberBytes = 2'000'000;

constexpr std::int64_t kRoomsToFillState = 4;
// A key with a prefix may hold this many times what is still free. Each further key then finds some room.
constexpr std::int64_t kMostTimesFree = 8;
// A ban or a change of team must work on a full server, so writes this small may use a quarter more.
constexpr std::int64_t kSmallWriteBytes = 16'384;

Error state_full(std::string_view what, std::int64_t bytes) {
  return {ErrorCode::kResourceExhausted,
          fmt::format("{} would pass the limit of {} MiB; control's --max-state-mib raises it", what,
                      static_cast<double>(bytes) / (1U << 20U))};
}

Error share_used(const std::string& prefix, std::string_view what, std::string_view flag) {
  return {
      ErrorCode::kResourceExhausted,
      fmt::format("rooms that start with {} have their full share of the server's {}, and the rest is kept "
                  "for other keys; control's {} raises it",
                  model::quoted(prefix), what, flag)};
}

Status check_share(const World& world, const Footprint& growth, bool is_small) {
  const std::string& prefix = world.caller.room_prefix;
  const model::Limits& limits = world.options.limits;
  const Usage& usage = world.state.usage;
  const auto is_over = [&](std::int64_t Footprint::* part, std::size_t limit) {
    const auto whole = static_cast<std::int64_t>(limit);
    const std::int64_t used = usage.total().*part;
    const std::int64_t most = is_small ? whole - whole / 16 : kMostTimesFree * (whole - used + 1);
    return growth.*part > 0 && used > most && usage.of_prefix(prefix).*part > most;
  };
  if (is_over(&Footprint::sessions, limits.sessions)) return share_used(prefix, "sessions", "--max-sessions");
  if (is_over(&Footprint::rooms, limits.rooms)) return share_used(prefix, "rooms", "--max-rooms");
  if (is_over(&Footprint::bytes, limits.state_bytes())) return share_used(prefix, "state", "--max-state-mib");
  return {};
}

}  // namespace

Error limit_reached(std::string_view what, std::size_t limit, std::string_view flag) {
  const std::string remedy = flag.empty() ? "" : fmt::format("; control's {} raises it", flag);
  return {ErrorCode::kResourceExhausted, fmt::format("{} would pass the limit of {}{}", what, limit, remedy)};
}

Status check_growth(const World& world) {
  const Usage& usage = world.state.usage;
  Footprint growth;
  for (const auto& [name, grown] : usage.growth()) growth += grown;
  const bool is_small = growth.sessions <= 0 && growth.rooms <= 0 && growth.bytes <= kSmallWriteBytes;
  const auto limit = static_cast<std::int64_t>(world.options.limits.state_bytes());
  const std::int64_t allowed = is_small ? limit + limit / 4 : limit;

  for (const auto& [name, grown] : usage.growth()) {
    if (grown.bytes > 0 && Usage::is_room(name) && usage.of_room(name).bytes > allowed / kRoomsToFillState)
      return state_full(fmt::format("the state of room {}", model::quoted(name)),
                        allowed / kRoomsToFillState);
  }
  if (growth.bytes > 0 && usage.total().bytes > allowed) return state_full("the state of all rooms", allowed);
  return world.caller.room_prefix.empty() ? Status() : check_share(world, growth, is_small);
}

RoomCounts::RoomCounts(const World& world, const Room& room)
    : room_(room),
      most_formations_(
          std::max(room.formations.size(), kFormationsPerSession * world.options.limits.sessions_per_room)),
      most_memberships_(
          std::max(room.added_members, kMembershipsPerSession * world.options.limits.sessions_per_room)),
      most_member_bytes_(std::max(room.added_member_bytes, kMostAddedMemberBytes)) {}

Status RoomCounts::check(std::size_t formations, std::size_t memberships) const {
  if (std::max(formations, room_.formations.size()) > most_formations_)
    return limit_reached("a room's formations", most_formations_, "--max-sessions-per-room");
  // Those that take a player off a net are not counted against a change of team, which must always work.
  const bool has_too_many = room_.added_members > most_memberships_ || memberships > most_memberships_;
  if (has_too_many)
    return limit_reached("a room's private memberships", most_memberships_, "--max-sessions-per-room");
  if (room_.added_member_bytes > most_member_bytes_)
    return limit_reached("the bytes of the ids added to a room's private nets", most_member_bytes_);
  return {};
}

Status check_table_size(const model::NetTable& nets) {
  constexpr std::size_t kSettingsBytes = 80;
  std::size_t bytes = 0;
  for (const model::Net& net : nets) {
    bytes += kSettingsBytes + net.id.size() + net.name.size();
    for (const std::string& member : net.members) bytes += member.size() + 2;
  }
  if (bytes > kMostTableBytes) return limit_reached("the bytes of a net table", kMostTableBytes);
  return {};
}

}  // namespace wilco::control
