#include "services/control/app/methods.h"
#include "services/control/app/paging.h"
#include "services/control/app/specs.h"
#include "services/control/core/moderation.h"
#include "services/control/core/nets.h"
#include "services/control/core/presence.h"
#include "services/control/core/room_state.h"
#include "services/control/core/rooms.h"
#include "wilco/v1/game.pb.h"

namespace wilco::control {
namespace {

void show_session(const World& world, const SessionRecord& record, v1::Session& out) {
  const Room& room = world.state.rooms.at(record.room);
  const model::Session& session = record.session;
  out.set_player(session.player);
  out.set_callsign(session.callsign);
  out.set_team(session.team);
  if (const auto at = record.coordinates()) rpc::to_proto(*at, *out.mutable_position());
  out.set_formation(session.formation);
  if (session.transmit_nets) rpc::assign(*out.mutable_transmit_nets()->mutable_ids(), *session.transmit_nets);
  out.set_priority(session.priority);
  out.set_monitor(session.monitor);
  rpc::assign(*out.mutable_blocked_players(), session.blocked_players);
  rpc::assign(*out.mutable_private_nets(), private_nets_of(world.state, room, session.player));

  v1::SessionStatus& status = *out.mutable_status();
  status.set_connected(record.presence.connected);
  status.set_transmitting_on(transmitting_on(world.state, room, record));
  status.set_muted(restriction_on(world, Sanction::kMute, record.room, session.player) != nullptr);
  status.set_has_position(session.has_position);
  if (record.presence.quality) rpc::to_proto(*record.presence.quality, *status.mutable_link());
  rpc::to_proto(record.admitted, *status.mutable_admit_time());
}

Status show_session(World& world, const std::string& room, const std::string& player, v1::Session& out) {
  const auto record = find_session(world, room, player);
  WILCO_TRY(record);
  show_session(world, **record, out);
  return {};
}

Status show_admissions(const Result<std::vector<Admission>>& admissions, rpc::Repeated<v1::Admission>& out) {
  WILCO_TRY(admissions);
  for (const Admission& admission : *admissions) {
    v1::Admission& shown = *out.Add();
    shown.set_player(admission.player);
    shown.set_token(admission.token);
    shown.set_refusal(admission.refusal);
  }
  return {};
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
  const auto specs = specs_from(request.sessions());
  WILCO_TRY(specs);
  for (const v1::Session& session : request.sessions()) audit_grants(scope, session);
  return show_admissions(
      admit_all(scope.world, request.room(), *specs, request.request_id(), request.region()),
      *response.mutable_admissions());
}

Status on_set_room_state(Scope& scope, const v1::SetRoomStateRequest& request,
                         v1::SetRoomStateResponse& response) {
  auto sessions = specs_from(request.sessions());
  auto formations = specs_from(request.formations());
  auto nets = table_in(request);
  WILCO_TRY(sessions);
  WILCO_TRY(formations);
  WILCO_TRY(nets);
  for (const v1::Session& session : request.sessions()) audit_grants(scope, session);
  RoomState wanted{request.room(), request.region(), *std::move(sessions), *std::move(formations),
                   *std::move(nets)};
  return show_admissions(set_room_state(scope.world, std::move(wanted)), *response.mutable_admissions());
}

Status on_get_session(Scope& scope, const v1::GetSessionRequest& request, v1::GetSessionResponse& response) {
  return show_session(scope.world, request.room(), request.player(), *response.mutable_session());
}

Status on_list_sessions(Scope& scope, const v1::ListSessionsRequest& request,
                        v1::ListSessionsResponse& response) {
  const auto room = find_room(scope.world, request.room());
  WILCO_TRY(room);
  return list_page(request, response, (*room)->sessions, "", [&](const SessionRecord& record) {
    show_session(scope.world, record, *response.add_sessions());
  });
}

Status on_update_session(Scope& scope, const v1::UpdateSessionRequest& request,
                         v1::UpdateSessionResponse& response) {
  const auto spec = spec_from(request.session());
  const auto mask = mask_from(request.update_mask(), request.session());
  WILCO_TRY(spec);
  WILCO_TRY(mask);
  WILCO_TRY(update_session(scope.world, request.room(), *spec, *mask));
  if ((*mask)[kMonitor] || (*mask)[kPriority] || (*mask)[kTransmitNets] || (*mask)[kBlockedPlayers]) {
    scope.audited.push_back(&request);
  }
  return show_session(scope.world, request.room(), request.session().player(), *response.mutable_session());
}

Status on_remove_session(Scope& scope, const v1::RemoveSessionRequest& request,
                         v1::RemoveSessionResponse& /*response*/) {
  Status status = remove_session(scope.world, request.room(), request.player());
  if (!status.ok() && status.error().code == ErrorCode::kNotFound && request.allow_missing()) return {};
  return status;
}

}  // namespace

void add_session_methods(MethodTable& table) {
  using enum Method::Kind;
  using enum RoomScope;
  table.add<kOneRoom>(Access::kWriteRooms, kWrite, on_admit);
  table.add<kOneRoom>(Access::kWriteRooms, kWrite, on_batch_admit);
  table.add<kOneRoom>(Access::kWriteRooms, kAuditedWrite, on_set_room_state);
  table.add<kOneRoom>(Access::kReadRooms, kRead, on_get_session);
  table.add<kOneRoom>(Access::kReadRooms, kRead, on_list_sessions);
  table.add<kOneRoom>(Access::kWriteRooms, kWrite, on_update_session);
  table.add<kOneRoom>(Access::kWriteRooms, kWrite, on_remove_session);
}

}  // namespace wilco::control
