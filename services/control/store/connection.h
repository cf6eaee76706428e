#pragma once

#include <soci/soci.h>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "services/control/store/sqlite_file.h"
#include "services/control/store/watchdog.h"

namespace wilco::control {

// For a call that has little to do.
inline constexpr Duration kPatience = std::chrono::seconds(5);

// SQLite has found its file to be corrupt, or no database at all.
bool is_damage(const soci::soci_error& error);

// An open database. All that differs between SQLite and PostgreSQL is here. Its functions throw.
class Connection {
 public:
  using Columns = std::span<const std::string_view>;

  // An owner is to write. It makes and locks a SQLite file, and refuses a PostgreSQL that cannot hold UTF-8.
  Connection(const std::string& url, bool owner);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  bool is_shared() const { return shared_; }
  bool has_table(const std::string& name);

  // SQL expressions: the database's clock in milliseconds since 1970, the size of a text in bytes, and a text
  // that is compared byte by byte.
  const char* now_ms() const;
  std::string bytes_of(std::string_view text) const;
  std::string bytewise(std::string_view text) const;

  // Each begins a transaction. In a slow one, the client may pause between statements.
  void begin_write();
  void begin_slow_write();
  void begin_snapshot();
  void begin_migration();

  // Runs `head`, a parenthesised list of `columns` values for each row, then `tail`, in few round trips.
  void run_for_rows(const std::string& head, std::size_t columns, const std::vector<std::string>& values,
                    const std::string& tail);
  // Holds one row in memory at a time. `each` may not use the connection.
  void for_each_row(const std::string& query, const std::function<void(Columns)>& each);

  // These concern an owner's SQLite file, and otherwise do nothing. See SqliteFile.
  void start_watching_file();
  void stamp_file(std::uint64_t commits);  // In a transaction.
  void check_file();                       // Before each use. Once it has thrown, it always does.
  void remember_file();                    // After each use.
  void check_integrity();

  soci::session sql;
  std::optional<Watchdog> watchdog;  // For PostgreSQL.

 private:
  void open_sqlite(const std::string& path, bool owner);
  void open_postgresql(const std::string& url, bool owner);
  void abandon_file_if_changed();

  bool shared_ = false;
  std::optional<SqliteFile> file_;
  bool file_abandoned_ = false;
};

// Gathers rows for Connection::run_for_rows, so that no statement is large and few are needed.
class BulkStatement {
 public:
  BulkStatement(Connection& connection, std::string head, std::size_t columns, std::string tail)
      : connection_(connection), head_(std::move(head)), columns_(columns), tail_(std::move(tail)) {}

  void add(std::initializer_list<std::string_view> row);
  void flush();

 private:
  Connection& connection_;
  const std::string head_;
  const std::size_t columns_;
  const std::string tail_;
  std::vector<std::string> values_;
  std::size_t bytes_ = 0;
};

// A column that holds an integer.
std::int64_t integer_from(std::string_view column);

}  // namespace wilco::control
