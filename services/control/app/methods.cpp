#include "services/control/app/methods.h"

#include <fmt/core.h>

#include "libs/model/text.h"

namespace wilco::control {

namespace {

Status check_role(const KeyRecord& key, Access access) {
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

Error outside_prefix(const KeyRecord& key) {
  return {ErrorCode::kPermissionDenied, fmt::format("key {} reaches only rooms that start with {}",
                                                    model::quoted(key.id), model::quoted(key.room_prefix))};
}

}  // namespace

Status Method::authorise(const KeyRecord& key) const {
  WILCO_TRY(check_role(key, access));
  if (rooms == RoomScope::kServer && !key.room_prefix.empty()) return outside_prefix(key);
  return {};
}

Status Method::authorise(const KeyRecord& key, const Message& request) const {
  const std::string_view named = room_of(request);
  if (named.empty()) return rooms == RoomScope::kOneRoom ? invalid_argument("room is required") : Status();
  if (!named.starts_with(key.room_prefix)) return outside_prefix(key);
  return {};
}

MethodTable::MethodTable() {
  add_room_methods(*this);
  add_session_methods(*this);
  add_net_methods(*this);
  add_moderation_methods(*this);
  add_admin_methods(*this);
  add_streams(*this);
}

}  // namespace wilco::control
