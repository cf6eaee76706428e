#include <sstream>

#include "services/control/app/methods.h"
#include "services/control/app/paging.h"
#include "services/control/core/moderation.h"
#include "wilco/v1/game.pb.h"

namespace wilco::control {
namespace {

void show_restriction(const RestrictionRecord& record, v1::Restriction& out) {
  out.set_player(record.key.player);
  out.set_room(record.key.room);
  out.set_room_prefix(record.key.room_prefix);
  out.set_reason(record.reason);
  out.set_actor(record.actor);
  rpc::to_proto(record.created, *out.mutable_create_time());
  if (record.until != kForever) rpc::to_proto(record.until, *out.mutable_expire_time());
}

template <typename Request>
Result<RestrictionKey> target_of(const Scope& scope, Sanction sanction, const Request& request) {
  if (request.all_rooms() != request.room().empty()) return invalid_argument("give either room or all_rooms");
  return RestrictionKey{sanction, request.room(), request.player(),
                        request.all_rooms() ? scope.key.room_prefix : ""};
}

Result<WallTime> end_of(const World& world, const google::protobuf::Duration& duration) {
  constexpr std::chrono::seconds kLongest = std::chrono::years(100);
  if (duration.seconds() >= 0 && duration.seconds() <= kLongest.count()) {
    const Duration length = std::chrono::seconds(duration.seconds()) + Duration(duration.nanos());
    if (length > Duration::zero()) return world.clock.wall + length;
  }
  return invalid_argument("duration must be above zero and at most 100 years; leave it out for no end");
}

template <typename Request, typename Response>
Status restrict_player(Scope& scope, Sanction sanction, const Request& request, Response& response,
                       v1::Restriction& shown) {
  const auto key = target_of(scope, sanction, request);
  const auto until = request.has_duration() ? end_of(scope.world, request.duration()) : kForever;
  WILCO_TRY(key);
  WILCO_TRY(until);
  const auto sessions = impose(scope.world, {*key, *until, request.reason(), scope.key.id});
  WILCO_TRY(sessions);
  response.set_sessions(*sessions);
  show_restriction(scope.world.state.restrictions.at(*key), shown);
  return {};
}

// Returns whether the player is restricted all the same.
template <typename Request, typename Response>
Result<bool> release_player(Scope& scope, Sanction sanction, const Request& request, Response& response) {
  const auto key = target_of(scope, sanction, request);
  WILCO_TRY(key);
  const auto lifted = lift(scope.world, *key);
  WILCO_TRY(lifted);
  response.set_lifted(*lifted);
  return restriction_on(scope.world, sanction, key->room + key->room_prefix, key->player) != nullptr;
}

// Those with no room sort first, then those of each room.
template <typename Request, typename Response>
Status list_restrictions(Scope& scope, Sanction sanction, const Request& request, Response& response,
                         rpc::Repeated<v1::Restriction>& out) {
  const auto page = page_of(request);
  WILCO_TRY(page);
  const bool one_room = !request.room().empty();
  if (one_room) WILCO_TRY(check_moderated_room(scope.world, request.room()));
  const std::string& rooms = one_room ? request.room() : scope.key.room_prefix;
  RestrictionKey from{sanction};
  std::istringstream parts(page->from);
  for (std::string* part : {&from.room, &from.player, &from.room_prefix}) std::getline(parts, *part);

  const auto& all = scope.world.state.restrictions;
  for (auto at = all.lower_bound(from); at != all.end() && at->first.sanction == sanction;) {
    const auto& [key, record] = *at++;
    if (key.room.empty()) {
      if (!rooms.starts_with(key.room_prefix) && (one_room || !key.room_prefix.starts_with(rooms))) continue;
    } else if (key.room < rooms) {
      at = all.lower_bound({sanction, rooms});
      continue;
    } else if (one_room ? key.room != rooms : !key.room.starts_with(rooms)) {
      break;
    }
    if (static_cast<std::size_t>(out.size()) == page->size) {
      response.set_next_page_token(page_token(key.room + '\n' + key.player + '\n' + key.room_prefix));
      break;
    }
    if (record.until > scope.world.clock.wall) show_restriction(record, *out.Add());
  }
  return {};
}

Status on_mute(Scope& scope, const v1::MutePlayerRequest& request, v1::MutePlayerResponse& response) {
  return restrict_player(scope, Sanction::kMute, request, response, *response.mutable_mute());
}

Status on_ban(Scope& scope, const v1::BanPlayerRequest& request, v1::BanPlayerResponse& response) {
  return restrict_player(scope, Sanction::kBan, request, response, *response.mutable_ban());
}

Status on_unmute(Scope& scope, const v1::UnmutePlayerRequest& request, v1::UnmutePlayerResponse& response) {
  const auto still = release_player(scope, Sanction::kMute, request, response);
  WILCO_TRY(still);
  response.set_still_muted(*still);
  return {};
}

Status on_unban(Scope& scope, const v1::UnbanPlayerRequest& request, v1::UnbanPlayerResponse& response) {
  const auto still = release_player(scope, Sanction::kBan, request, response);
  WILCO_TRY(still);
  response.set_still_banned(*still);
  return {};
}

Status on_list_mutes(Scope& scope, const v1::ListMutesRequest& request, v1::ListMutesResponse& response) {
  return list_restrictions(scope, Sanction::kMute, request, response, *response.mutable_mutes());
}

Status on_list_bans(Scope& scope, const v1::ListBansRequest& request, v1::ListBansResponse& response) {
  return list_restrictions(scope, Sanction::kBan, request, response, *response.mutable_bans());
}

Status on_kick(Scope& scope, const v1::KickPlayerRequest& request, v1::KickPlayerResponse& /*response*/) {
  return kick(scope.world, request.room(), request.player(), request.reason());
}

}  // namespace

void add_moderation_methods(MethodTable& table) {
  using enum Method::Kind;
  using enum RoomScope;
  table.add<kRoomOrPrefix>(Access::kWriteRooms, kAuditedWrite, on_mute);
  table.add<kRoomOrPrefix>(Access::kWriteRooms, kAuditedWrite, on_unmute);
  table.add<kRoomOrPrefix>(Access::kReadRooms, kRead, on_list_mutes);
  table.add<kOneRoom>(Access::kWriteRooms, kAuditedWrite, on_kick);
  table.add<kRoomOrPrefix>(Access::kWriteRooms, kAuditedWrite, on_ban);
  table.add<kRoomOrPrefix>(Access::kWriteRooms, kAuditedWrite, on_unban);
  table.add<kRoomOrPrefix>(Access::kReadRooms, kRead, on_list_bans);
}

}  // namespace wilco::control
