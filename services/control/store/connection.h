#pragma once

#include <soci/soci.h>

#include <memory>
#include <optional>
#include <string>

#include "services/control/store/watchdog.h"

namespace wilco::control {

// For a call that has little to do.
inline constexpr Duration kPatience = std::chrono::seconds(5);

// An open database. All that differs between SQLite and PostgreSQL is here. Its functions throw.
class Connection {
 public:
  // With `exclusive`, refuses a SQLite file that another process has opened so.
  Connection(const std::string& url, bool exclusive);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  bool is_shared() const { return shared_; }

  // An SQL expression: the database's clock, in milliseconds since 1970.
  const char* now_ms() const;
  // Each begins a transaction.
  void begin_write();
  void begin_snapshot();
  void begin_migration();

  // Runs `head`, a parenthesised list of `columns` values for each row, then `tail`, in few round trips.
  void run_for_rows(const std::string& head, std::size_t columns, const std::vector<std::string>& values,
                    const std::string& tail);

  soci::session sql;
  std::optional<Watchdog> watchdog;  // For PostgreSQL.

 private:
  struct FileLock {
    int descriptor = -1;
    ~FileLock();
  };

  void open_sqlite(const std::string& path, bool exclusive);
  void open_postgresql(const std::string& url);

  bool shared_ = false;
  FileLock lock_;
};

}  // namespace wilco::control
