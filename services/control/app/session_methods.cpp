#include <fmt/core.h>

#include "libs/room/private_nets.h"
#include "services/control/app/methods.h"
#include "services/control/app/paging.h"
#include "services/control/app/specs.h"
#include "services/control/core/moderation.h"
#include "services/control/core/presence.h"
#include "services/control/core/room_state.h"
#include "services/control/core/rooms.h"
#include "services/control/core/tokens.h"
#include "wilco/v1/game.pb.h"

namespace wilco::control {
namespace {

void show_session(const World& world, const SessionRecord& record, v1::Session& out) {
  const Room& room = world.state.rooms.at(record.room);
  const model::Session& session = record.session;
  rpc::to_proto(session, out);
  if (const auto at = record.coordinates()) rpc::to_proto(*at, *out.mutable_position());
  rpc::assign(*out.mutable_private_nets(),
              room::private_nets_of(room, world.state.table_of(room), session.player));

  v1::SessionStatus& status = *out.mutable_status();
  status.set_connected(record.presence.connected);
  status.set_transmitting_on(transmitting_on(world.state, room, record));
  status.set_muted(restriction_on(world, Sanction::kMute, record.room, session.player) != nullptr);
  status.set_has_position(session.has_position);
  if (record.presence.quality) rpc::to_proto(*record.presence.quality, *status.mutable_link());
  rpc::to_proto(record.admitted, *status.mutable_admit_time());
  status.set_has_left_nets(room::has_left_nets(room, session.player));
  status.set_owner(record.owner);
}

Status show_session(World& world, const std::string& room, const std::string& player, v1::Session& out) {
  const auto record = find_session(world, room, player);
  WILCO_TRY(record);
  show_session(world, **record, out);
  return {};
}

// A caller that could not receive the tokens would leave the players admitted and unable to join.
Status show_admissions(const World& world, const Result<std::vector<Admission>>& admissions,
                       const auto& request, auto& response) {
  WILCO_TRY(admissions);
  const Room& room = world.state.rooms.at(request.room());
  for (const Admission& admission : *admissions) {
    v1::Admission& shown = *response.add_admissions();
    shown.set_player(admission.player);
    shown.set_token(admission.token);
    shown.set_refusal(admission.refusal);
    shown.set_has_left_nets(room::has_left_nets(room, admission.player));
  }
  constexpr std::size_t kGrpcDefault = 4 << 20;
  const std::size_t most = request.max_response_bytes() != 0 ? request.max_response_bytes() : kGrpcDefault;
  const std::size_t bytes = response.ByteSizeLong() + 2;  // The state is set later.
  if (bytes <= most) return {};
  return Error{
      ErrorCode::kResourceExhausted,
      fmt::format("the tokens need a response of {} bytes, past the limit of {}; raise your client's "
                  "receive limit and give it as max_response_bytes, or admit fewer players at once",
                  bytes, most)};
}

// Ordinary admissions would drown the audit log; those that grant a power go in.
void audit_grants(Scope& scope, const v1::Session& session) {
  if (session.monitor() || session.priority() != 0) scope.audited.push_back(&session);
}

Status on_admit(Scope& scope, const v1::AdmitSessionRequest& request, v1::AdmitSessionResponse& response) {
  const auto spec = spec_from(request.session());
  WILCO_TRY(spec);
  auto token = admit(scope.world, request.room(), *spec, request.request_id(), request.region());
  WILCO_TRY(token);
  response.set_token(*std::move(token));
  audit_grants(scope, request.session());
  return show_session(scope.world, request.room(), request.session().player(), *response.mutable_session());
}

Status on_batch_admit(Scope& scope, const v1::BatchAdmitSessionsRequest& request,
                      v1::BatchAdmitSessionsResponse& response) {
  World& world = scope.world;
  const auto specs = specs_from(world, request.sessions());
  WILCO_TRY(specs);
  for (const v1::Session& session : request.sessions()) audit_grants(scope, session);
  return write_in_sequence(world, request, [&] {
    return show_admissions(world,
                           admit_all(world, request.room(), *specs, request.request_id(), request.region()),
                           request, response);
  });
}

Status on_set_room_state(Scope& scope, const v1::SetRoomStateRequest& request,
                         v1::SetRoomStateResponse& response) {
  World& world = scope.world;
  auto sessions = specs_from(world, request.sessions());
  WILCO_TRY(sessions);
  auto formations = rpc::from_proto(request.formations());
  auto nets = rpc::table_in(request);
  WILCO_TRY(formations);
  WILCO_TRY(nets);
  for (const v1::Session& session : request.sessions()) audit_grants(scope, session);
  RoomState wanted{request.room(), request.region(), *std::move(sessions), *std::move(formations),
                   *std::move(nets)};
  return write_in_sequence(world, request, [&] {
    const auto admissions = request.has_restore()
                                ? restore_room(world, std::move(wanted), request.sequence().number(),
                                               rpc::histories_in(request.restore()))
                                : set_room_state(world, std::move(wanted));
    return show_admissions(world, admissions, request, response);
  });
}

Status on_get_token(Scope& scope, const v1::GetSessionTokenRequest& request,
                    v1::GetSessionTokenResponse& response) {
  const auto record = find_session(scope.world, request.room(), request.player());
  WILCO_TRY(record);
  response.set_token(token_of(scope.world.state, **record));
  return {};
}

Status on_get_session(Scope& scope, const v1::GetSessionRequest& request, v1::GetSessionResponse& response) {
  return show_session(scope.world, request.room(), request.player(), *response.mutable_session());
}

Status on_list_sessions(Scope& scope, const v1::ListSessionsRequest& request,
                        v1::ListSessionsResponse& response) {
  const auto room = find_room(scope.world, request.room());
  WILCO_TRY(room);
  return list_page(request, response, (*room)->sessions, "", [&](const SessionRecord& record) {
    v1::Session& out = *response.add_sessions();
    show_session(scope.world, record, out);
    return out.ByteSizeLong();
  });
}

Status on_update_session(Scope& scope, const v1::UpdateSessionRequest& request,
                         v1::UpdateSessionResponse& response) {
  const auto spec = spec_from(request.session());
  const auto mask = rpc::mask_from(request.update_mask(), request.session());
  WILCO_TRY(spec);
  WILCO_TRY(mask);
  WILCO_TRY(write_in_sequence(scope.world, request,
                              [&] { return update_session(scope.world, request.room(), *spec, *mask); }));
  if ((*mask)[kMonitor] || (*mask)[kPriority] || (*mask)[kTransmitNets] || (*mask)[kBlockedPlayers]) {
    scope.audited.push_back(&request);
  }
  return show_session(scope.world, request.room(), request.session().player(), *response.mutable_session());
}

Status on_remove_session(Scope& scope, const v1::RemoveSessionRequest& request,
                         v1::RemoveSessionResponse& /*response*/) {
  return write_in_sequence(scope.world, request, [&] {
    Status status = remove_session(scope.world, request.room(), request.player());
    const bool is_missing = !status.ok() && status.error().code == ErrorCode::kNotFound;
    return is_missing && request.allow_missing() ? Status() : status;
  });
}

}  // namespace

void add_session_methods(MethodTable& table) {
  using enum Method::Kind;
  using enum RoomScope;
  table.add<kOneRoom>(Access::kWriteRooms, kWrite, on_admit);
  table.add<kOneRoom>(Access::kWriteRooms, kWrite, on_batch_admit);
  table.add<kOneRoom>(Access::kWriteRooms, kAuditedWrite, on_set_room_state);
  table.add<kOneRoom>(Access::kReadRooms, kRead, on_get_session);
  table.add<kOneRoom>(Access::kWriteRooms, kRead, on_get_token);
  table.add<kOneRoom>(Access::kReadRooms, kRead, on_list_sessions);
  table.add<kOneRoom>(Access::kWriteRooms, kWrite, on_update_session);
  table.add<kOneRoom>(Access::kWriteRooms, kWrite, on_remove_session);
}

}  // namespace wilco::control
