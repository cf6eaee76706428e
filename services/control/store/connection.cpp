#include "services/control/store/connection.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <libpq-fe.h>
#include <soci/postgresql/soci-postgresql.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <map>

#include "services/control/store/url.h"

// SOCI's header for SQLite wants sqlite3.h for its internals; this is all that is needed of it.
extern "C" const soci::backend_factory* factory_sqlite3();

namespace wilco::control {
namespace {

constexpr std::size_t kRowsPerStatement = 100;

// Quoted for libpq. SOCI reads the string first: it ends a value at a space, unless that is in double quotes.
std::string setting_text(const std::string& key, const std::string& value) {
  std::string quoted = "'";
  for (const char c : value) quoted += c == '\'' || c == '\\' ? std::string{'\\', c} : std::string{c};
  quoted += '\'';
  if (value.find_first_of(" \t\r\n") == std::string::npos) return fmt::format("{}={} ", key, quoted);
  if (value.find('"') == std::string::npos) return fmt::format("{}=\"{}\" ", key, quoted);
  throw std::runtime_error(fmt::format("its URL's {} may not hold both a space and a double quote", key));
}

// The URL's settings, over defaults that notice a dead server within seconds.
std::string connection_string(const std::string& url) {
  std::map<std::string, std::string> settings{
      {"connect_timeout", "2"},     {"tcp_user_timeout", "3000"}, {"keepalives_idle", "1"},
      {"keepalives_interval", "1"}, {"client_encoding", "UTF8"},  {"application_name", "wilco-control"}};
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> parsed(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  // libpq's own message would quote the URL, password and all.
  if (!parsed)
    throw std::runtime_error("its URL is malformed; expected postgresql://USER:PASSWORD@HOST:PORT/NAME");
  for (const PQconninfoOption* option = parsed.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) settings[option->keyword] = option->val;
  }
  std::string text;
  for (const auto& [key, value] : settings) text += setting_text(key, value);
  return text;
}

}  // namespace

Connection::Connection(const std::string& url, bool exclusive) {
  shared_ = is_postgresql(url);
  if (shared_) {
    open_postgresql(url);
  } else if (const auto path = sqlite_path(url)) {
    open_sqlite(*path, exclusive);
  } else {
    throw std::runtime_error("its URL must start with postgresql:// or sqlite://");
  }
}

Connection::~Connection() { sql.close(); }

Connection::FileLock::~FileLock() {
  if (descriptor >= 0) close(descriptor);
}

void Connection::open_sqlite(const std::string& path, bool exclusive) {
  if (path.find('"') != std::string::npos)
    throw std::runtime_error("its path may not contain a double quote");
  // Made here so that it, and the log that takes its mode, are private: they hold the cluster's secrets.
  lock_.descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC | (exclusive ? O_CREAT : 0), S_IRUSR | S_IWUSR);
  if (lock_.descriptor < 0)
    throw std::runtime_error(fmt::format("cannot open {}: {}", path, std::strerror(errno)));
  if (exclusive && flock(lock_.descriptor, LOCK_EX | LOCK_NB) != 0) {
    throw std::runtime_error(
        path + " is in use by another wilco-control; stop that one first (replicas need PostgreSQL)");
  }
  sql.open(*factory_sqlite3(), fmt::format("db=\"{}\" timeout=3", std::filesystem::absolute(path).string()));
  std::string mode;
  sql << "PRAGMA journal_mode = WAL", soci::into(mode);
  sql << "PRAGMA synchronous = FULL";
  sql << "PRAGMA cache_size = -16000";
}

void Connection::open_postgresql(const std::string& url) {
  sql.open(soci::postgresql, connection_string(url));
  watchdog.emplace(PQsocket(static_cast<soci::postgresql_session_backend*>(sql.get_backend())->conn_));
  watchdog->start(kPatience);
  sql << "SET client_min_messages = error";
  // A replica frozen in a transaction would otherwise hold the lease's row for ever.
  sql << "SET idle_in_transaction_session_timeout = '2s'";
  sql << "SET lock_timeout = '3s'";
  std::string synchronous;
  sql << "SHOW synchronous_commit", soci::into(synchronous);
  if (synchronous == "off") sql << "SET synchronous_commit = on";
  watchdog->stop();
}

const char* Connection::now_ms() const {
  return shared_ ? "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)"
                 : "CAST((julianday('now') - 2440587.5) * 86400000 AS BIGINT)";
}

void Connection::begin_write() { sql << (shared_ ? "BEGIN" : "BEGIN IMMEDIATE"); }

void Connection::begin_snapshot() {
  sql << (shared_ ? "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" : "BEGIN");
  if (shared_) sql << "SET LOCAL idle_in_transaction_session_timeout = 0";
}

void Connection::begin_migration() {
  begin_write();
  if (shared_) sql << "SELECT pg_advisory_xact_lock(hashtext('wilco schema'))";
}

void Connection::run_for_rows(const std::string& head, std::size_t columns,
                              const std::vector<std::string>& values, const std::string& tail) {
  for (std::size_t first = 0; first < values.size(); first += kRowsPerStatement * columns) {
    const std::size_t count = std::min(kRowsPerStatement * columns, values.size() - first);
    soci::statement statement(sql);
    std::string text = head;
    for (std::size_t i = 0; i < count; ++i) {
      text += fmt::format("{}:v{}", i == 0 ? "(" : i % columns == 0 ? "), (" : ", ", i);
      statement.exchange(soci::use(values[first + i]));
    }
    statement.alloc();
    statement.prepare(text.append(")").append(tail), soci::details::st_one_time_query);
    statement.define_and_bind();
    statement.execute(true);
  }
}

}  // namespace wilco::control
