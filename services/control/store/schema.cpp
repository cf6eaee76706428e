#include "services/control/store/schema.h"

#include <fmt/core.h>

#include "services/control/store/connection.h"

namespace wilco::control {

std::span<const Migration> migrations() {
  static const std::vector<Migration> steps{
      {
          "CREATE TABLE wilco_records (name TEXT PRIMARY KEY, body TEXT NOT NULL)",
          "CREATE TABLE wilco_audit (id BIGINT PRIMARY KEY, time_ns BIGINT NOT NULL, actor TEXT NOT NULL,"
          " action TEXT NOT NULL, room TEXT NOT NULL, detail TEXT NOT NULL)",
          "CREATE INDEX wilco_audit_by_room ON wilco_audit (room, id)",
          "CREATE TABLE wilco_identity (id INTEGER PRIMARY KEY, ca_certificate TEXT NOT NULL,"
          " ca_key TEXT NOT NULL, key_seed TEXT NOT NULL)",
          "CREATE TABLE wilco_lease (term BIGINT NOT NULL, holder TEXT NOT NULL, address TEXT NOT NULL,"
          " expires_ms BIGINT NOT NULL)",
          "INSERT INTO wilco_lease VALUES (0, '', '', 0)",
          "CREATE TABLE wilco_replicas (address TEXT PRIMARY KEY, seen_ms BIGINT NOT NULL)",
      },
  };
  return steps;
}

void migrate(Connection& connection, std::span<const Migration> steps, bool may_upgrade) {
  soci::session& sql = connection.sql;
  connection.begin_migration();
  sql << "CREATE TABLE IF NOT EXISTS wilco_schema (version INTEGER PRIMARY KEY)";
  int version = 0;
  sql << "SELECT COALESCE(MAX(version), 0) FROM wilco_schema", soci::into(version);
  if (static_cast<std::size_t>(version) > steps.size()) {
    throw std::runtime_error(
        fmt::format("its schema is version {}, and this wilco-control knows only up to {}; run a newer one",
                    version, steps.size()));
  }
  if (!may_upgrade && version != 0 && static_cast<std::size_t>(version) < steps.size()) {
    throw std::runtime_error(
        fmt::format("its schema is version {}; use the wilco-control that runs on it", version));
  }
  for (const Migration& step : steps.subspan(version)) {
    for (const char* statement : step) sql << statement;
    sql << "INSERT INTO wilco_schema VALUES (" << ++version << ")";
  }
  sql << "COMMIT";
}

}  // namespace wilco::control
