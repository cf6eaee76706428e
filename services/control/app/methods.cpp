#include "services/control/app/methods.h"

#include <fmt/core.h>

#include "libs/model/text.h"
#include "wilco/v1/admin.pb.h"
#include "wilco/v1/game.pb.h"
#include "wilco/v1/relay.pb.h"

namespace wilco::control {

Status authorise(const KeyRecord& key, Access access) {
  const auto require = [&](bool allowed, const char* needed) -> Status {
    if (allowed) return {};
    return Error{ErrorCode::kPermissionDenied,
                 fmt::format("key {} may not call this; it takes {}", model::quoted(key.id), needed)};
  };
  const bool admin = key.role == Role::kAdmin;
  switch (access) {
    case Access::kReadRooms:
      return require(admin || key.role == Role::kGame || key.role == Role::kViewer,
                     "an admin, game or viewer key");
    case Access::kWriteRooms:
      return require(admin || key.role == Role::kGame, "an admin or game key");
    case Access::kReadServer:
      return require(admin || (key.role == Role::kViewer && key.room_prefix.empty()),
                     "an admin key, or a viewer key with no prefix");
    case Access::kRelay:
      return require(key.role == Role::kRelay, "a relay key");
    case Access::kAdmin:
      break;
  }
  return require(admin, "an admin key");
}

Status authorise_room(const KeyRecord& key, const std::string& room) {
  if (room.empty() || room.starts_with(key.room_prefix)) return {};
  return Error{ErrorCode::kPermissionDenied,
               fmt::format("key {} reaches only rooms that start with {}", model::quoted(key.id),
                           model::quoted(key.room_prefix))};
}

MethodTable::MethodTable() {
  add_room_methods(*this);
  add_session_methods(*this);
  add_net_methods(*this);
  add_moderation_methods(*this);
  add_admin_methods(*this);
  methods_[&rpc::method_of(*v1::StreamPositionsRequest::descriptor())].access = Access::kWriteRooms;
  methods_[&rpc::method_of(*v1::WatchEventsRequest::descriptor())].access = Access::kReadRooms;
  methods_[&rpc::method_of(*v1::ListAuditEntriesRequest::descriptor())].access = Access::kAdmin;
  methods_[&rpc::method_of(*v1::AttachRequest::descriptor())].access = Access::kRelay;
}

}  // namespace wilco::control
