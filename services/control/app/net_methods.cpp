#include "services/control/app/methods.h"
#include "services/control/app/specs.h"
#include "services/control/core/nets.h"
#include "services/control/core/rooms.h"
#include "wilco/v1/admin.pb.h"
#include "wilco/v1/game.pb.h"

namespace wilco::control {
namespace {

// With the default that clients will work out marked as such.
void show_nets(const model::NetTable& nets, rpc::Repeated<v1::Net>& out) {
  rpc::to_proto(nets, out);
  if (const model::Net* chosen = model::default_net(nets))
    out[static_cast<int>(chosen - nets.data())].set_default_(true);
}

template <typename Request>
Result<model::NetTable> edited(const model::NetTable& table, const Request& request) {
  const auto nets = rpc::from_proto(request.nets());
  WILCO_TRY(nets);
  return edit_table(table, *nets, rpc::to_vector(request.remove()));
}

Status on_list_nets(Scope& scope, const v1::ListNetsRequest& request, v1::ListNetsResponse& response) {
  const auto room = find_room(scope.world, request.room());
  WILCO_TRY(room);
  show_nets(nets_of(scope.world.state, **room), *response.mutable_nets());
  return {};
}

Status on_set_nets(Scope& scope, const v1::SetNetsRequest& request, v1::SetNetsResponse& /*response*/) {
  auto nets = rpc::table_in(request);
  WILCO_TRY(nets);
  return write_in_sequence(scope.world, request,
                           [&] { return set_room_nets(scope.world, request.room(), *std::move(nets)); });
}

Status on_update_nets(Scope& scope, const v1::UpdateNetsRequest& request,
                      v1::UpdateNetsResponse& /*response*/) {
  const auto room = find_room(scope.world, request.room());
  WILCO_TRY(room);
  auto nets = edited(scope.world.state.table_of(**room), request);
  WILCO_TRY(nets);
  return set_room_nets(scope.world, request.room(), *std::move(nets));
}

Status on_update_members(Scope& scope, const v1::UpdateNetMembersRequest& request,
                         v1::UpdateNetMembersResponse& /*response*/) {
  return update_net_members(scope.world, request.room(), request.net(), rpc::to_vector(request.add()),
                            rpc::to_vector(request.remove()));
}

Status on_list_default_nets(Scope& scope, const v1::ListDefaultNetsRequest& /*request*/,
                            v1::ListDefaultNetsResponse& response) {
  show_nets(scope.world.state.settings.nets, *response.mutable_nets());
  return {};
}

Status on_set_default_nets(Scope& scope, const v1::SetDefaultNetsRequest& request,
                           v1::SetDefaultNetsResponse& /*response*/) {
  const auto nets = rpc::table_in(request);
  WILCO_TRY(nets);
  return set_default_nets(scope.world, nets->value_or(model::default_nets()));
}

Status on_update_default_nets(Scope& scope, const v1::UpdateDefaultNetsRequest& request,
                              v1::UpdateDefaultNetsResponse& /*response*/) {
  auto nets = edited(scope.world.state.settings.nets, request);
  WILCO_TRY(nets);
  return set_default_nets(scope.world, *std::move(nets));
}

}  // namespace

void add_net_methods(MethodTable& table) {
  using enum Method::Kind;
  using enum RoomScope;
  table.add<kOneRoom>(Access::kReadRooms, kRead, on_list_nets);
  table.add<kOneRoom>(Access::kWriteRooms, kAuditedWrite, on_set_nets);
  table.add<kOneRoom>(Access::kWriteRooms, kAuditedWrite, on_update_nets);
  table.add<kOneRoom>(Access::kWriteRooms, kAuditedWrite, on_update_members);
  table.add<kServer>(Access::kReadServer, kRead, on_list_default_nets);
  table.add<kServer>(Access::kAdmin, kAuditedWrite, on_set_default_nets);
  table.add<kServer>(Access::kAdmin, kAuditedWrite, on_update_default_nets);
}

}  // namespace wilco::control
