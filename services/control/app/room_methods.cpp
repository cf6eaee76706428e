#include "services/control/app/methods.h"
#include "services/control/app/paging.h"
#include "services/control/app/specs.h"
#include "services/control/core/formations.h"
#include "services/control/core/rooms.h"
#include "wilco/v1/game.pb.h"

namespace wilco::control {
namespace {

void show_room(const World& world, const Room& room, v1::Room& out) {
  const RoomRecord& record = room.record;
  out.set_name(record.name);
  out.set_region(record.region);
  out.set_persistent(record.persistent);
  out.set_voice_enabled(record.voice_enabled && world.state.settings.voice_enabled);
  out.set_own_nets(record.nets.has_value());
  out.set_sessions(room.sessions.size());
  out.set_connected(room.connected);
  rpc::to_proto(record.created, *out.mutable_create_time());
  const RoomPlacement* placement = world.fleet.placements().find(record.name);
  if (placement == nullptr || !placement->home) return;
  out.set_relay(placement->home->relay->record.name);
  out.set_worker(placement->home->worker);
  out.set_epoch(static_cast<std::uint64_t>(placement->epoch));
}

Status show_room(World& world, const std::string& name, v1::Room& out) {
  const auto room = find_room(world, name);
  WILCO_TRY(room);
  show_room(world, **room, out);
  return {};
}

Status on_create_room(Scope& scope, const v1::CreateRoomRequest& request, v1::CreateRoomResponse& response) {
  auto nets = rpc::table_in(request);
  WILCO_TRY(nets);
  WILCO_TRY(create_room(scope.world, {.name = request.room(),
                                      .region = request.region(),
                                      .nets = *std::move(nets),
                                      .request_id = request.request_id()}));
  scope.world.fleet.open(request.room(), request.region());
  return show_room(scope.world, request.room(), *response.mutable_room());
}

Status on_get_room(Scope& scope, const v1::GetRoomRequest& request, v1::GetRoomResponse& response) {
  return show_room(scope.world, request.room(), *response.mutable_room());
}

Status on_list_rooms(Scope& scope, const v1::ListRoomsRequest& request, v1::ListRoomsResponse& response) {
  return list_page(request, response, scope.world.state.rooms, scope.key.room_prefix,
                   [&](const Room& room) { show_room(scope.world, room, *response.add_rooms()); });
}

Status on_update_room(Scope& scope, const v1::UpdateRoomRequest& request, v1::UpdateRoomResponse& response) {
  if (request.has_voice_enabled())
    WILCO_TRY(set_room_voice(scope.world, request.room(), request.voice_enabled()));
  return show_room(scope.world, request.room(), *response.mutable_room());
}

Status on_delete_room(Scope& scope, const v1::DeleteRoomRequest& request,
                      v1::DeleteRoomResponse& /*response*/) {
  Status status = delete_room(scope.world, request.room());
  if (!status.ok() && status.error().code == ErrorCode::kNotFound && request.allow_missing()) return {};
  return status;
}

Status on_list_formations(Scope& scope, const v1::ListFormationsRequest& request,
                          v1::ListFormationsResponse& response) {
  const auto room = find_room(scope.world, request.room());
  WILCO_TRY(room);
  return list_page(request, response, (*room)->formations, "", [&](const FormationRecord& record) {
    v1::Formation& out = *response.add_formations();
    rpc::to_proto(record.formation, out);
    for (const std::string& player : paired_with((*room)->members, record.formation.id)) {
      if (player != record.formation.anchor) out.add_members(player);
    }
    return out.ByteSizeLong();
  });
}

Status on_update_formations(Scope& scope, const v1::UpdateFormationsRequest& request,
                            v1::UpdateFormationsResponse& /*response*/) {
  const auto formations = rpc::from_proto(request.formations());
  WILCO_TRY(formations);
  return write_in_sequence(scope.world, request, [&] {
    return update_formations(scope.world, request.room(), *formations, rpc::to_vector(request.remove()));
  });
}

}  // namespace

void add_room_methods(MethodTable& table) {
  using enum Method::Kind;
  using enum RoomScope;
  table.add<kOneRoom>(Access::kWriteRooms, kAuditedWrite, on_create_room);
  table.add<kOneRoom>(Access::kReadRooms, kRead, on_get_room);
  table.add<kPrefix>(Access::kReadRooms, kRead, on_list_rooms);
  table.add<kOneRoom>(Access::kWriteRooms, kAuditedWrite, on_update_room);
  table.add<kOneRoom>(Access::kWriteRooms, kAuditedWrite, on_delete_room);
  table.add<kOneRoom>(Access::kReadRooms, kRead, on_list_formations);
  table.add<kOneRoom>(Access::kWriteRooms, kWrite, on_update_formations);
}

}  // namespace wilco::control
