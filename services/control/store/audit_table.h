#pragma once

// The audit log in the database. Its functions throw, and those that write need a transaction.

#include <functional>
#include <span>

#include "services/control/core/records.h"

namespace wilco::control {

class Connection;

struct AuditEntry {
  std::int64_t id = 0;  // Given by the database.
  WallTime time{};
  std::string actor;
  std::string action;
  std::string room;
  std::string detail;

  std::size_t bytes() const { return actor.size() + action.size() + room.size() + detail.size(); }
  bool operator==(const AuditEntry&) const = default;
};

// The oldest entries go once there are more than this, or their text is larger.
inline constexpr std::int64_t kAuditEntriesKept = 1'000'000;
inline constexpr std::int64_t kAuditBytesKept = 128 << 20;

// Adds up the log's size if a release that does not keep count has written to it. That can take seconds.
void measure_audit(Connection& connection);
// A log that an earlier release let grow past its bounds shrinks by a few MiB at each call.
void append_audit(Connection& connection, std::span<const AuditEntry> entries);

// Newest first, below the id `before`. An empty room is all.
std::vector<AuditEntry> read_audit(Connection& connection, const std::string& room, std::int64_t before,
                                   std::size_t count);
// Oldest first.
void for_each_audit_entry(Connection& connection, const std::function<void(const AuditEntry&)>& each);

}  // namespace wilco::control
