#pragma once

// The limits that keep control's state within its memory, and keep a share of it for every room and key.

#include "services/control/core/world.h"

namespace wilco::control {

// "`what` would pass the limit of `limit`", with the flag that raises it, if any.
Error limit_reached(std::string_view what, std::size_t limit, std::string_view flag = {});

// Checks what a write has just added. One that adds nothing always passes, so state that is over a limit
// (from an earlier release, or after a limit was lowered) can still be used and made smaller.
Status check_growth(const World& world);

// These hold a room to its counts while a large write is still going on. Each passes unless it has grown.
class RoomCounts {
 public:
  RoomCounts(const World& world, const Room& room);

  Status check() const { return check(0, 0); }
  // As if the room had at least so many.
  Status check(std::size_t formations, std::size_t memberships) const;

 private:
  const Room& room_;
  std::size_t most_formations_;
  std::size_t most_memberships_;
  std::size_t most_member_bytes_;
};

Status check_table_size(const model::NetTable& nets);

}  // namespace wilco::control
