#include "services/control/store/audit_table.h"

#include <fmt/core.h>

#include "services/control/store/connection.h"

namespace wilco::control {
namespace {

constexpr std::int64_t kExtraBytesTrimmed = 4 << 20;
constexpr int kEntriesTrimmedAtOnce = 128;

struct AuditSize {
  std::int64_t last_id = 0;
  std::int64_t bytes = 0;
};

std::string entry_bytes(const Connection& connection) {
  return fmt::format("{} + {} + {} + {}", connection.bytes_of("actor"), connection.bytes_of("action"),
                     connection.bytes_of("room"), connection.bytes_of("detail"));
}

void store_audit_size(Connection& connection, const AuditSize& size) {
  connection.sql << fmt::format("UPDATE wilco_progress SET audit_last_id = {}, audit_bytes = {}",
                                size.last_id, size.bytes);
}

AuditSize audit_size(Connection& connection) {
  AuditSize size;
  bool is_current = false;
  connection.for_each_row(
      "SELECT (SELECT MAX(id) FROM wilco_audit), audit_last_id, audit_bytes FROM wilco_progress",
      [&](Connection::Columns row) {
        size = {integer_from(row[0]), integer_from(row[2])};
        is_current = integer_from(row[1]) == size.last_id;
      });
  if (is_current) return size;
  connection.for_each_row(fmt::format("SELECT SUM({}) FROM wilco_audit", entry_bytes(connection)),
                          [&](Connection::Columns row) { size.bytes = integer_from(row[0]); });
  store_audit_size(connection, size);
  return size;
}

// Deletes some of the oldest entries that are over a bound. Returns their bytes, or nothing if there were
// none.
std::optional<std::int64_t> trim_audit(Connection& connection, const AuditSize& size) {
  std::optional<std::int64_t> through;
  std::int64_t freed = 0;
  const std::int64_t surplus_through = size.last_id - kAuditEntriesKept;
  const std::int64_t candidates_through = size.bytes > kAuditBytesKept ? size.last_id : surplus_through;
  if (candidates_through <= 0) return std::nullopt;
  connection.for_each_row(fmt::format("SELECT id, {} FROM wilco_audit WHERE id <= {} ORDER BY id LIMIT {}",
                                      entry_bytes(connection), candidates_through, kEntriesTrimmedAtOnce),
                          [&](Connection::Columns row) {
                            const std::int64_t id = integer_from(row[0]);
                            if (id > surplus_through && size.bytes - freed <= kAuditBytesKept) return;
                            through = id;
                            freed += integer_from(row[1]);
                          });
  if (!through) return std::nullopt;
  connection.sql << fmt::format("DELETE FROM wilco_audit WHERE id <= {}", *through);
  return freed;
}

}  // namespace

void measure_audit(Connection& connection) { audit_size(connection); }

void append_audit(Connection& connection, std::span<const AuditEntry> entries) {
  if (entries.empty()) return;
  AuditSize size = audit_size(connection);
  const std::int64_t trim_to = size.bytes - kExtraBytesTrimmed;
  BulkStatement insert(connection, "INSERT INTO wilco_audit VALUES ", 6, "");
  for (const AuditEntry& entry : entries) {
    insert.add({std::to_string(++size.last_id), std::to_string(entry.time.time_since_epoch().count()),
                entry.actor, entry.action, entry.room, entry.detail});
    size.bytes += static_cast<std::int64_t>(entry.bytes());
  }
  insert.flush();
  while (size.bytes > trim_to) {
    const auto freed = trim_audit(connection, size);
    if (!freed) break;
    size.bytes -= *freed;
  }
  store_audit_size(connection, size);
}

std::vector<AuditEntry> read_audit(Connection& connection, const std::string& room, std::int64_t before,
                                   std::size_t count) {
  const std::string text = fmt::format(
      "SELECT id, time_ns, actor, action, room, detail FROM wilco_audit WHERE {} = :room"
      " AND id < {} ORDER BY id DESC LIMIT {}",
      room.empty() ? "''" : "room", before, count);
  AuditEntry entry;
  long long id = 0;
  long long time = 0;
  soci::statement query =
      (connection.sql.prepare << text, soci::into(id), soci::into(time), soci::into(entry.actor),
       soci::into(entry.action), soci::into(entry.room), soci::into(entry.detail), soci::use(room));
  std::vector<AuditEntry> entries;
  for (query.execute(); query.fetch();) {
    entry.id = id;
    entry.time = WallTime(Duration(time));
    entries.push_back(entry);
  }
  return entries;
}

void for_each_audit_entry(Connection& connection, const std::function<void(const AuditEntry&)>& each) {
  connection.for_each_row(
      "SELECT id, time_ns, actor, action, room, detail FROM wilco_audit ORDER BY id",
      [&](Connection::Columns row) {
        each({integer_from(row[0]), WallTime(Duration(integer_from(row[1]))), std::string(row[2]),
              std::string(row[3]), std::string(row[4]), std::string(row[5])});
      });
}

}  // namespace wilco::control
