#include "services/control/store/schema.h"

#include <fmt/core.h>

#include <array>

#include "services/control/store/connection.h"

namespace wilco::control {
namespace {

// What earlier releases can ignore. It does not raise the version, so they go on running beside this one.
constexpr std::array kAdditions{
    "CREATE TABLE IF NOT EXISTS wilco_extra_records (name TEXT PRIMARY KEY, body TEXT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS wilco_progress (id INTEGER PRIMARY KEY, restored_ms BIGINT NOT NULL,"
    " commits BIGINT NOT NULL, audit_last_id BIGINT NOT NULL, audit_bytes BIGINT NOT NULL)",
    "INSERT INTO wilco_progress SELECT 1, 0, 0, 0, 0 WHERE NOT EXISTS (SELECT 1 FROM wilco_progress)",
};

}  // namespace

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

std::size_t schema_version(Connection& connection, std::span<const Migration> steps) {
  if (!connection.has_table("wilco_schema")) return 0;
  int version = 0;
  connection.sql << "SELECT COALESCE(MAX(version), 0) FROM wilco_schema", soci::into(version);
  if (static_cast<std::size_t>(version) > steps.size()) {
    throw std::runtime_error(
        fmt::format("its schema is version {}, and this wilco-control knows only up to {}; run a newer one",
                    version, steps.size()));
  }
  return version;
}

void migrate(Connection& connection, std::span<const Migration> steps) {
  soci::session& sql = connection.sql;
  connection.begin_migration();
  sql << "CREATE TABLE IF NOT EXISTS wilco_schema (version INTEGER PRIMARY KEY)";
  std::size_t version = schema_version(connection, steps);
  for (const Migration& step : steps.subspan(version)) {
    for (const char* statement : step) sql << statement;
    sql << "INSERT INTO wilco_schema VALUES (" << ++version << ")";
  }
  for (const char* statement : kAdditions) sql << statement;
  sql << "COMMIT";
}

}  // namespace wilco::control
