#include "services/control/store/record_tables.h"

#include <fmt/core.h>

#include <algorithm>

namespace wilco::control {
namespace {

constexpr std::size_t kKindsOfFirstRelease = 10;

// An index into kRecordTables.
std::size_t table_of(std::string_view name) {
  const std::size_t kind = kind_of(name);
  return kind >= kKindsOfFirstRelease && kind < kRecordKinds.size() ? 1 : 0;
}

}  // namespace

RowWriter::RowWriter(Connection& connection) {
  for (const char* table : kRecordTables) {
    puts_.emplace_back(connection, fmt::format("INSERT INTO {} VALUES ", table), 2,
                       " ON CONFLICT (name) DO UPDATE SET body = excluded.body");
    erasures_.emplace_back(connection, fmt::format("DELETE FROM {} WHERE name IN (", table), 1, ")");
  }
}

void RowWriter::put(std::string_view name, std::string_view body) { puts_[table_of(name)].add({name, body}); }

void RowWriter::erase(std::string_view name) { erasures_[table_of(name)].add({name}); }

void RowWriter::flush() {
  for (BulkStatement& statement : erasures_) statement.flush();
  for (BulkStatement& statement : puts_) statement.flush();
}

void write_changes(Connection& connection, const std::vector<Change>& changes) {
  std::map<std::string, const Change*> latest;
  for (const Change& change : changes) latest[name_of(change.record)] = &change;
  RowWriter writer(connection);
  for (const auto& [name, change] : latest)
    change->erased ? writer.erase(name) : writer.put(name, body_of(change->record));
  writer.flush();
}

std::string is_of_kind(const Connection& connection, std::string_view kind) {
  return fmt::format("({0} >= '{1}\t' AND {0} < '{1}\n')", connection.bytewise("name"), kind);
}

void for_each_row_of_kind(Connection& connection, std::string_view kind,
                          const std::function<void(const Row&)>& each) {
  Row row;
  connection.for_each_row(fmt::format("SELECT name, body FROM {} WHERE {}", kRecordTables.at(table_of(kind)),
                                      is_of_kind(connection, kind)),
                          [&](Connection::Columns columns) {
                            row.name = columns[0];
                            row.body = columns[1];
                            each(row);
                          });
}

Result<State> load_state(Connection& connection, const std::function<void()>& progress) {
  State state;
  Status loaded;
  std::vector<std::string> orphans;
  std::string is_known = "FALSE";
  for (const std::string_view kind : kRecordKinds) {
    for_each_row_of_kind(connection, kind, [&](const Row& row) {
      progress();
      if (!loaded.ok()) return;
      if (table_of(kind) != 0 && !state.rooms.contains(std::string(first_id_of(row.name))))
        return orphans.push_back(row.name);
      loaded = load_row(state, row);
    });
    WILCO_TRY(loaded);
    is_known += " OR " + is_of_kind(connection, kind);
  }
  connection.for_each_row(
      fmt::format("SELECT name FROM wilco_records WHERE NOT ({}) LIMIT 1", is_known),
      [&](Connection::Columns name) { loaded = load_row(state, {std::string(name[0])}); });
  WILCO_TRY(loaded);
  RowWriter writer(connection);
  for (const std::string& name : orphans) writer.erase(name);
  writer.flush();
  return state;
}

}  // namespace wilco::control
