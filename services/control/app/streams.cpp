#include "services/control/app/audit.h"
#include "services/control/app/event_log.h"
#include "services/control/app/methods.h"
#include "services/control/app/position_stream.h"
#include "services/control/app/relay_streams.h"
#include "wilco/v1/admin.pb.h"

namespace wilco::control {

void add_streams(MethodTable& table) {
  using enum RoomScope;
  table.add_stream<kOneRoom, v1::StreamPositionsRequest>(Access::kWriteRooms,
                                                         [](const StreamScope& scope, const CallPtr& call) {
                                                           serve_positions(call, scope.world, scope.metrics);
                                                         });
  table.add_stream<kRoomOrPrefix, v1::WatchEventsRequest>(
      Access::kReadRooms,
      [](const StreamScope& scope, const CallPtr& call) { scope.events.watch(call, scope.key); });
  table.add_stream<kRoomOrPrefix, v1::ListAuditEntriesRequest>(
      Access::kAdmin, [](const StreamScope& scope, const CallPtr& call) {
        serve_audit_entries(call, scope.loop, scope.store);
      });
  table.add_stream<kServer, v1::AttachRequest>(
      Access::kRelay, [](const StreamScope& scope, const CallPtr& call) { scope.relays.attach(call); });
}

}  // namespace wilco::control
