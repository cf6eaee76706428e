#pragma once

// The records in the database. Its functions throw, and those that write need a transaction.
//
// 0.2.0 refuses a kind of record that it does not know, so later kinds are in a second table. It does not
// delete those with their room either, so one whose room has gone is dropped when it is loaded.

#include <functional>

#include "services/control/store/connection.h"
#include "services/control/store/rows.h"

namespace wilco::control {

inline constexpr std::array<const char*, 2> kRecordTables{"wilco_records", "wilco_extra_records"};

// Each name may be given once.
class RowWriter {
 public:
  explicit RowWriter(Connection& connection);

  void put(std::string_view name, std::string_view body);
  void erase(std::string_view name);
  void flush();

 private:
  std::vector<BulkStatement> puts_;  // For each table.
  std::vector<BulkStatement> erasures_;
};

void write_changes(Connection& connection, const std::vector<Change>& changes);

// An SQL condition on a row's name.
std::string is_of_kind(const Connection& connection, std::string_view kind);
void for_each_row_of_kind(Connection& connection, std::string_view kind,
                          const std::function<void(const Row&)>& each);

// Fails, naming the row, if one is damaged. Nobody else may write meanwhile. `progress` is called for each
// row.
Result<State> load_state(Connection& connection, const std::function<void()>& progress);

}  // namespace wilco::control
