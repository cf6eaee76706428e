#include "services/control/store/connection.h"

#include <fmt/core.h>
#include <libpq-fe.h>
#include <soci/postgresql/soci-postgresql.h>
#include <soci/sqlite3/soci-sqlite3.h>

#include <charconv>
#include <cstring>
#include <filesystem>
#include <map>

#include "libs/crypto/random.h"
#include "services/control/store/url.h"

namespace wilco::control {
namespace {

constexpr std::size_t kRowsPerStatement = 100;
constexpr std::size_t kBytesPerStatement = 2 << 20;

PGconn* postgresql_of(soci::session& sql) {
  return static_cast<soci::postgresql_session_backend*>(sql.get_backend())->conn_;
}

sqlite_api::sqlite3* sqlite_of(soci::session& sql) {
  return static_cast<soci::sqlite3_session_backend*>(sql.get_backend())->conn_;
}

// Quoted for libpq. SOCI reads the string first: it ends a value at a space, unless that is in double quotes.
std::string setting_text(const std::string& key, const std::string& value) {
  std::string quoted = "'";
  for (const char c : value) quoted += c == '\'' || c == '\\' ? std::string{'\\', c} : std::string{c};
  quoted += '\'';
  if (value.find_first_of(" \t\r\n") == std::string::npos) return fmt::format("{}={} ", key, quoted);
  if (!value.contains('"')) return fmt::format("{}=\"{}\" ", key, quoted);
  throw std::runtime_error(fmt::format("its URL's {} may not hold both a space and a double quote", key));
}

// libpq ends the password at the first @ or /. It would take the rest for a host, a port or a database's
// name, and quote that in its errors.
bool has_unescaped_password(std::string_view url) {
  url.remove_prefix(url.find("://") + 3);
  if (const auto end = url.find_first_of("@/"); end != std::string_view::npos && url[end] == '@')
    url.remove_prefix(end + 1);
  return url.substr(0, url.find('?')).contains('@');
}

// The URL's settings, over defaults that pass over standbys and notice a dead server within seconds.
std::string connection_string(const std::string& url) {
  std::map<std::string, std::string> settings{{"connect_timeout", "2"},
                                              {"tcp_user_timeout", "3000"},
                                              {"keepalives_idle", "1"},
                                              {"keepalives_interval", "1"},
                                              {"target_session_attrs", "read-write"},
                                              {"application_name", "wilco-control"}};
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> parsed(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  // libpq's own message would quote the URL, password and all.
  if (!parsed || has_unescaped_password(url)) {
    throw std::runtime_error(
        "its URL is malformed; expected postgresql://USER:PASSWORD@HOST:PORT/NAME, with any @, / or % in "
        "those written as %40, %2F or %25");
  }
  for (const PQconninfoOption* option = parsed.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) settings[option->keyword] = option->val;
  }
  settings["client_encoding"] = "UTF8";
  std::string text;
  for (const auto& [key, value] : settings) text += setting_text(key, value);
  return text;
}

// SOCI would fetch the whole result before it gave the first row.
void stream_rows(PGconn* connection, const std::string& query,
                 const std::function<void(Connection::Columns)>& each) {
  if (PQsendQuery(connection, query.c_str()) != 1 || PQsetSingleRowMode(connection) != 1)
    throw std::runtime_error(PQerrorMessage(connection));
  std::vector<std::string_view> columns;
  while (const std::unique_ptr<PGresult, void (*)(PGresult*)> result{PQgetResult(connection), PQclear}) {
    const ExecStatusType status = PQresultStatus(result.get());
    if (status == PGRES_TUPLES_OK) continue;
    if (status != PGRES_SINGLE_TUPLE) throw std::runtime_error(PQresultErrorMessage(result.get()));
    columns.clear();
    for (int i = 0; i < PQnfields(result.get()); ++i)
      columns.emplace_back(PQgetvalue(result.get(), 0, i), PQgetlength(result.get(), 0, i));
    each(columns);
  }
}

void stream_rows(sqlite_api::sqlite3* connection, const std::string& query,
                 const std::function<void(Connection::Columns)>& each) {
  using namespace sqlite_api;
  sqlite3_stmt* statement = nullptr;
  int status = sqlite3_prepare_v2(connection, query.c_str(), -1, &statement, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> finalised(statement, sqlite3_finalize);
  std::vector<std::string_view> columns;
  while (statement != nullptr && (status = sqlite3_step(statement)) == SQLITE_ROW) {
    columns.clear();
    for (int i = 0; i < sqlite3_column_count(statement); ++i) {
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, i));
      columns.emplace_back(text, sqlite3_column_bytes(statement, i));
    }
    each(columns);
  }
  if (status != SQLITE_DONE) throw soci::sqlite3_soci_error(sqlite3_errmsg(connection), status);
}

}  // namespace

bool is_damage(const soci::soci_error& error) {
  const auto* sqlite = dynamic_cast<const soci::sqlite3_soci_error*>(&error);
  return sqlite != nullptr && (sqlite->result() == SQLITE_CORRUPT || sqlite->result() == SQLITE_NOTADB);
}

Connection::Connection(const std::string& url, bool owner) : shared_(is_postgresql(url)) {
  if (shared_) {
    open_postgresql(url, owner);
  } else if (const auto path = sqlite_path(url)) {
    open_sqlite(*path, owner);
  } else {
    throw std::runtime_error("its URL must start with postgresql:// or sqlite://");
  }
}

Connection::~Connection() {
  abandon_file_if_changed();
  sql.close();
}

void Connection::open_sqlite(const std::string& path, bool owner) {
  // SQLite puts its log beside the file that a link leads to.
  const std::string file = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  if (file.contains('"')) throw std::runtime_error("its path may not contain a double quote");
  if (owner) {
    file_.emplace(file);
  } else if (access(file.c_str(), R_OK | W_OK) != 0) {
    throw std::runtime_error(fmt::format("cannot open {}: {}", path, std::strerror(errno)));
  }
  sql.open(*soci::factory_sqlite3(), fmt::format("db=\"{}\" timeout=3", file));
  for (const char* setting :
       {"journal_mode = WAL", "synchronous = FULL", "cache_size = -16000",
        // The log shrinks again after a large write, and freed pages do not go through it.
        "journal_size_limit = 33554432", "secure_delete = FAST"}) {
    for_each_row(std::string("PRAGMA ") + setting, [](Columns /*value*/) {});
  }
}

void Connection::open_postgresql(const std::string& url, bool owner) {
  sql.open(soci::postgresql, connection_string(url));
  PGconn* const connection = postgresql_of(sql);
  // Its own would print to standard error.
  PQsetNoticeProcessor(connection, [](void* /*context*/, const char* /*notice*/) {}, nullptr);
  watchdog.emplace(PQsocket(connection));
  watchdog->start(kPatience);
  std::string encoding;
  sql << "SHOW server_encoding", soci::into(encoding);
  if (owner && encoding != "UTF8" && encoding != "SQL_ASCII") {  // The latter stores any bytes.
    throw std::runtime_error(
        fmt::format("its encoding is {}, which cannot hold every name; make one with ENCODING 'UTF8', and "
                    "move to it with "
                    "backup and restore",
                    encoding));
  }
  sql << "SET client_min_messages = error";
  // A replica frozen in a transaction would otherwise hold the lease's row for ever.
  sql << "SET idle_in_transaction_session_timeout = '2s'";
  sql << "SET lock_timeout = '3s'";
  sql << "SET statement_timeout = 0";  // The watchdog knows which statements may be long.
  std::string synchronous;
  sql << "SHOW synchronous_commit", soci::into(synchronous);
  if (synchronous == "off") sql << "SET synchronous_commit = on";
  watchdog->stop();
}

bool Connection::has_table(const std::string& name) {
  int count = 0;
  sql << (shared_ ? "SELECT COUNT(to_regclass(:name))"
                  : "SELECT COUNT(*) FROM sqlite_master WHERE name = :name"),
      soci::into(count), soci::use(name);
  return count != 0;
}

const char* Connection::now_ms() const {
  return shared_ ? "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)"
                 : "CAST((julianday('now') - 2440587.5) * 86400000 AS BIGINT)";
}

std::string Connection::bytes_of(std::string_view text) const {
  return shared_ ? fmt::format("octet_length({})", text) : fmt::format("length(CAST({} AS BLOB))", text);
}

std::string Connection::bytewise(std::string_view text) const {
  return std::string(text) + (shared_ ? " COLLATE \"C\"" : "");
}

void Connection::begin_write() {
  sql << (shared_ ? "BEGIN ISOLATION LEVEL READ COMMITTED" : "BEGIN IMMEDIATE");
}

void Connection::begin_slow_write() {
  begin_write();
  if (shared_) sql << "SET LOCAL idle_in_transaction_session_timeout = '10min'";
}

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

void Connection::for_each_row(const std::string& query, const std::function<void(Columns)>& each) {
  shared_ ? stream_rows(postgresql_of(sql), query, each) : stream_rows(sqlite_of(sql), query, each);
}

void Connection::start_watching_file() {
  if (!file_) return;
  int application = 0;
  sql << "PRAGMA application_id", soci::into(application);
  if (application == 0) {
    sql << "PRAGMA application_id = "
        << (crypto::system_random().next<std::uint32_t>() % SqliteFile::kVersionModulus | 1U);
  }
  sqlite_api::sqlite3_wal_checkpoint(sqlite_of(sql), nullptr);
  file_->remember();
}

void Connection::stamp_file(std::uint64_t commits) {
  if (file_) sql << "PRAGMA user_version = " << commits % SqliteFile::kVersionModulus;
}

void Connection::check_file() {
  abandon_file_if_changed();
  if (file_abandoned_) throw std::runtime_error("its files have been moved or changed under control");
}

void Connection::remember_file() {
  if (file_ && !file_abandoned_) file_->remember();
}

// A file that is still whole gets all that the log holds, wherever it is now. No other file gets any of it.
void Connection::abandon_file_if_changed() {
  using namespace sqlite_api;
  if (!file_ || file_abandoned_) return;
  const SqliteFile::Changes changes = file_->changes();
  if (!changes.any()) return;
  file_abandoned_ = true;
  sqlite3_db_config(sqlite_of(sql), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  if (!changes.overwritten && !changes.log_cut)
    sqlite3_wal_checkpoint_v2(sqlite_of(sql), nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  if (changes.moved || changes.overwritten) file_->set_log_aside();
}

void Connection::check_integrity() {
  if (shared_) return;
  for_each_row("PRAGMA quick_check(1)", [](Columns verdict) {
    if (verdict[0] != "ok") throw soci::sqlite3_soci_error("its file is damaged", SQLITE_CORRUPT);
  });
}

void BulkStatement::add(std::initializer_list<std::string_view> row) {
  for (const std::string_view value : row) bytes_ += values_.emplace_back(value).size();
  if (bytes_ >= kBytesPerStatement || values_.size() >= kRowsPerStatement * columns_) flush();
}

void BulkStatement::flush() {
  connection_.run_for_rows(head_, columns_, values_, tail_);
  values_.clear();
  bytes_ = 0;
}

std::int64_t integer_from(std::string_view column) {
  std::int64_t value = 0;
  std::from_chars(column.data(), column.data() + column.size(), value);
  return value;
}

}  // namespace wilco::control
