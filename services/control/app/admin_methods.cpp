#include "services/control/app/methods.h"
#include "services/control/app/paging.h"
#include "services/control/app/trust.h"
#include "services/control/core/keys.h"
#include "services/control/core/nets.h"
#include "wilco/v1/admin.pb.h"

namespace wilco::control {
namespace {

void show_key(const KeyRecord& key, v1::Key& out) {
  out.set_id(key.id);
  out.set_role(static_cast<v1::Role>(static_cast<int>(key.role) + 1));
  out.set_room_prefix(key.room_prefix);
  out.set_revoked(key.revoked);
  rpc::to_proto(key.created, *out.mutable_create_time());
}

v1::Reachability shown_reachability(const Reachability& reachability) {
  if (reachability.state() == Reachability::State::kUntested) return v1::REACHABILITY_UNTESTED;
  return reachability.is_reached() ? v1::REACHABILITY_REACHED : v1::REACHABILITY_UNREACHABLE;
}

void show_relay(const RelayProcess& relay, std::size_t handing_over, v1::Relay& out) {
  out.set_name(relay.record.name);
  out.set_region(relay.record.region);
  out.set_up(relay.attached);
  out.set_draining(relay.draining());
  out.set_rooms(handing_over);
  for (std::size_t i = 0; i < relay.workers.size(); ++i) {
    v1::Worker& shown = *out.add_workers();
    for (const model::Address& address : relay.record.workers[i])
      shown.add_addresses(model::to_string(address));
    if (!relay.attached) continue;
    const WorkerStatus& worker = relay.workers[i];
    out.set_rooms(out.rooms() + worker.rooms.size());
    shown.set_busy(worker.load.busy);
    shown.set_connections(worker.load.connections);
    shown.set_rooms(worker.rooms.size());
    shown.set_full(worker.load.full);
    shown.set_stalled(worker.load.stalled);
    shown.set_reachability(shown_reachability(worker.reachability));
  }
}

Status on_get_server(Scope& scope, const v1::GetServerRequest& /*request*/, v1::GetServerResponse& response) {
  const State& state = scope.world.state;
  v1::Server& out = *response.mutable_server();
  out.set_version(WILCO_VERSION);
  out.set_leader(scope.address);
  out.set_term(scope.world.clock.term);
  out.set_database_available(scope.database_available);
  out.set_voice_enabled(state.settings.voice_enabled);
  out.set_rooms(state.rooms.size());
  out.set_sessions(state.sessions.size());
  out.set_connected(state.connected);
  out.set_relays(scope.world.fleet.relays().attached_count());
  for (const auto& [id, secret] : state.secrets) out.add_secret_ids(id);
  return {};
}

Status on_update_server(Scope& scope, const v1::UpdateServerRequest& request,
                        v1::UpdateServerResponse& /*response*/) {
  if (request.has_voice_enabled()) set_server_voice(scope.world, request.voice_enabled());
  return {};
}

Status on_create_key(Scope& scope, const v1::CreateKeyRequest& request, v1::CreateKeyResponse& response) {
  const v1::Key& key = request.key();
  if (key.role() == v1::ROLE_UNSPECIFIED || !v1::Role_IsValid(key.role()))
    return invalid_argument("role is required");
  auto secret = create_key(scope.world, {.id = key.id(),
                                         .role = static_cast<Role>(key.role() - 1),
                                         .room_prefix = key.room_prefix(),
                                         .request_id = request.request_id()});
  WILCO_TRY(secret);
  response.set_secret(*std::move(secret));
  show_key(scope.world.state.keys.at(key.id()), *response.mutable_key());
  return {};
}

Status on_list_keys(Scope& scope, const v1::ListKeysRequest& request, v1::ListKeysResponse& response) {
  return list_page(request, response, scope.world.state.keys, "",
                   [&](const KeyRecord& key) { show_key(key, *response.add_keys()); });
}

Status on_revoke_key(Scope& scope, const v1::RevokeKeyRequest& request, v1::RevokeKeyResponse& /*response*/) {
  return revoke_key(scope.world, request.id());
}

Status on_rotate_secret(Scope& scope, const v1::RotateSecretRequest& /*request*/,
                        v1::RotateSecretResponse& response) {
  response.set_secret_id(rotate_secret(scope.world));
  return {};
}

Status on_rotate_certificate(Scope& scope, const v1::RotateCertificateRequest& /*request*/,
                             v1::RotateCertificateResponse& response) {
  const auto expires = scope.trust.renew_certificate();
  WILCO_TRY(expires);
  rpc::to_proto(*expires, *response.mutable_expire_time());
  return {};
}

Status on_list_relays(Scope& scope, const v1::ListRelaysRequest& request, v1::ListRelaysResponse& response) {
  auto handing_over = scope.world.fleet.placements().hand_over_counts();
  return list_page(request, response, scope.world.fleet.relays().all(), "", [&](const RelayProcess& relay) {
    show_relay(relay, handing_over[&relay], *response.add_relays());
  });
}

Status on_drain_relay(Scope& scope, const v1::DrainRelayRequest& request, v1::DrainRelayResponse& response) {
  Fleet& fleet = scope.world.fleet;
  WILCO_TRY(fleet.order_drain(request.name(), !request.cancel()));
  const RelayProcess& relay = fleet.relays().all().at(request.name());
  show_relay(relay, fleet.placements().hand_over_counts()[&relay], *response.mutable_relay());
  return {};
}

}  // namespace

void add_admin_methods(MethodTable& table) {
  using enum Method::Kind;
  using enum RoomScope;
  table.add<kServer>(Access::kReadServer, kRead, on_get_server);
  table.add<kServer>(Access::kAdmin, kAuditedWrite, on_update_server);
  table.add<kServer>(Access::kAdmin, kAuditedWrite, on_create_key);
  table.add<kServer>(Access::kAdmin, kRead, on_list_keys);
  table.add<kServer>(Access::kAdmin, kAuditedWrite, on_revoke_key);
  table.add<kServer>(Access::kAdmin, kAuditedWrite, on_rotate_secret);
  table.add<kServer>(Access::kAdmin, kAuditedWrite, on_rotate_certificate);
  table.add<kServer>(Access::kReadServer, kRead, on_list_relays);
  table.add<kServer>(Access::kAdmin, kAuditedWrite, on_drain_relay);
}

}  // namespace wilco::control
