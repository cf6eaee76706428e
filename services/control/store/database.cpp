#include "services/control/store/database.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "libs/crypto/base64.h"
#include "services/control/store/record_tables.h"
#include "services/control/store/schema.h"
#include "services/control/store/url.h"

namespace wilco::control {
namespace {

using SqlInteger = long long;  // The 64-bit type that SOCI binds.

// Relays and tokens may know of terms that came after the backup was made.
constexpr std::uint64_t kTermsSkippedByRestore = 1000;

// A new leader's lease until its first commit.
constexpr std::chrono::milliseconds kTimeToLoad{15'000};

constexpr Duration kPatienceForEverything = std::chrono::minutes(10);
constexpr Duration kPatienceForEachMib = std::chrono::milliseconds(500);
// A commit that takes longer renews the lease again at its end.
constexpr Duration kQuickCommit = std::chrono::milliseconds(100);

Error database_error(std::string cause, ErrorCode code = ErrorCode::kUnavailable) {
  // After this line of SOCI's come libpq's reasons, a line for each host. Other errors' later lines quote
  // data.
  constexpr std::string_view kPreamble = "Cannot establish connection to the database.\n";
  if (cause.starts_with(kPreamble)) {
    cause.erase(0, kPreamble.size());
    std::erase(cause, '\t');
    if (cause.ends_with('\n')) cause.pop_back();
    std::ranges::replace(cause, '\n', ' ');
  }
  cause.resize(std::min(cause.find('\n'), cause.size()));
  return {code, "the database is unavailable: " + cause};
}

template <typename Function>
auto guarded(const Function& function) -> decltype(function()) {
  try {
    return function();
  } catch (const soci::soci_error& error) {
    // what() adds the bound values, secrets among them.
    return database_error(error.get_error_message(),
                          is_damage(error) ? ErrorCode::kInternal : ErrorCode::kUnavailable);
  } catch (const std::runtime_error& error) {
    return database_error(error.what());
  }
}

// One use of the connection. The second check keeps a write to a file that has just gone from being
// acknowledged.
template <typename Function>
auto promptly(Connection& connection, const Function& function, Duration patience = kPatience)
    -> decltype(function()) {
  if (connection.watchdog) connection.watchdog->start(patience);
  auto result = guarded([&] {
    connection.check_file();
    auto outcome = function();
    connection.remember_file();
    connection.check_file();
    return outcome;
  });
  if (!connection.watchdog) return result;
  connection.watchdog->stop();
  if (!result.ok() && connection.watchdog->has_fired()) return database_error("it has stopped answering");
  return result;
}

std::string cluster_of(std::string_view ca_certificate) {
  if (ca_certificate.empty()) return {};
  return crypto::to_base64url(crypto::sha256({as_bytes(ca_certificate)})).substr(0, 22);
}

// Opening would make a new database of it.
Status check_file_exists(const std::string& url) {
  const auto path = sqlite_path(url);
  if (!path) return {};
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(*path, error);
  if (error == std::errc::no_such_file_or_directory) return database_lost("has gone from " + *path);
  return size == 0 ? database_lost("is empty") : Status();
}

}  // namespace

Duration Batch::patience() const { return kPatience + kPatienceForEachMib * (bytes >> 20U); }

Result<std::unique_ptr<Database>> Database::open(const std::string& url, const Lineage& known) {
  if (!known.cluster.empty()) WILCO_TRY(check_file_exists(url));
  return guarded([&]() -> Result<std::unique_ptr<Database>> {
    auto database = std::make_unique<Database>(std::make_unique<Connection>(url, true));
    WILCO_TRY(database->prepare(known));
    return database;
  });
}

Status Database::prepare(const Lineage& known) {
  Connection& connection = *connection_;
  const auto identify = [&]() -> Status {
    const bool is_empty =
        schema_version(connection, migrations()) == 0 ||
        !std::ranges::all_of(std::array{"wilco_records", "wilco_identity", "wilco_lease"},
                             [&](const char* table) { return connection.has_table(table); });
    return check_descent(is_empty ? Lineage{} : read_lineage(connection.has_table("wilco_progress")), known);
  };
  const auto upgrade = [&]() -> Status {
    migrate(connection, migrations());
    lineage_ = read_lineage();
    connection.start_watching_file();
    return {};
  };
  WILCO_TRY(promptly(connection, identify));
  return promptly(connection, upgrade, 2 * kPatience);
}

Result<std::unique_ptr<Database>> Database::open_shared(const std::string& url) {
  return guarded([&]() -> Result<std::unique_ptr<Database>> {
    return std::make_unique<Database>(std::make_unique<Connection>(url, false));
  });
}

Database::Database(std::unique_ptr<Connection> connection) : connection_(std::move(connection)) {}
Database::~Database() = default;

bool Database::is_shared() const { return connection_->is_shared(); }

Lineage Database::read_lineage(bool has_progress) {
  Lineage found;
  connection_->for_each_row(
      fmt::format(
          "SELECT ca_certificate, term, (SELECT MIN(name) FROM wilco_records), {} FROM wilco_identity,"
          " wilco_lease{}",
          has_progress ? "restored_ms, commits" : "0, 0", has_progress ? ", wilco_progress" : ""),
      [&](Connection::Columns row) {
        found = {.cluster = cluster_of(row[0]),
                 .restored_ms = integer_from(row[3]),
                 .term = static_cast<std::uint64_t>(integer_from(row[1])),
                 .commits = static_cast<std::uint64_t>(integer_from(row[4])),
                 .has_records = !row[2].empty()};
      });
  return found;
}

Status Database::check_lineage() {
  Lineage found = read_lineage();
  WILCO_TRY(check_descent(found, lineage_));
  lineage_ = std::move(found);
  return {};
}

Status Database::verify() {
  return promptly(*connection_, [&] { return check_lineage(); });
}

Status Database::check_integrity() {
  return promptly(*connection_, [&]() -> Status {
    connection_->check_integrity();
    return {};
  });
}

Result<Identity> Database::identity(const Identity& proposal) {
  return promptly(*connection_, [&]() -> Result<Identity> {
    if (lineage_.cluster.empty()) write_identity(proposal);
    WILCO_TRY(check_lineage());
    return read_identity();
  });
}

void Database::write_identity(const Identity& identity) {
  connection_->run_for_rows("INSERT INTO wilco_identity VALUES ", 4,
                            {"1", identity.ca_certificate, identity.ca_key, identity.key_seed},
                            " ON CONFLICT DO NOTHING");
}

Identity Database::read_identity() {
  Identity identity;
  connection_->sql << "SELECT ca_certificate, ca_key, key_seed FROM wilco_identity",
      soci::into(identity.ca_certificate), soci::into(identity.ca_key), soci::into(identity.key_seed);
  return identity;
}

Result<Lease> Database::acquire(const Candidate& candidate, std::uint64_t above) {
  return promptly(*connection_, [&]() -> Result<Lease> {
    soci::session& sql = connection_->sql;
    // The lock on a SQLite file has shown already that nobody else leads.
    const std::string vacant = is_shared() ? fmt::format("expires_ms < {}", connection_->now_ms()) : "TRUE";
    // A row that is locked is in a long commit of the leader's, which will renew it.
    const char* const unlocked =
        is_shared() ? " AND EXISTS (SELECT 1 FROM wilco_lease FOR UPDATE SKIP LOCKED)" : "";
    sql << fmt::format(
        "UPDATE wilco_lease SET term = CASE WHEN term > {0} THEN term ELSE {0} END + 1, holder = :id,"
        " address = :address, expires_ms = {1} + {2} WHERE holder = :self OR ({3}{4})",
        above, connection_->now_ms(), kTimeToLoad.count(), vacant, unlocked),
        soci::use(candidate.id), soci::use(candidate.address), soci::use(candidate.id);
    SqlInteger term = 0;
    std::string holder;
    std::string address;
    sql << "SELECT term, holder, address FROM wilco_lease", soci::into(term), soci::into(holder),
        soci::into(address);
    return Lease{holder == candidate.id, static_cast<std::uint64_t>(term), address};
  });
}

bool Database::renew(std::uint64_t term, std::chrono::milliseconds time) {
  const std::string text = fmt::format("UPDATE wilco_lease SET expires_ms = {} + {} WHERE term = {}",
                                       connection_->now_ms(), time.count(), term);
  soci::statement statement = connection_->sql.prepare << text;
  statement.execute(true);
  return statement.get_affected_rows() == 1;
}

Status Database::extend(std::uint64_t term) {
  return promptly(*connection_, [&]() -> Status {
    renew(term, kTimeToLoad);
    return {};
  });
}

Status Database::commit(std::uint64_t term, const Batch& batch) {
  const auto transact = [&]() -> Status {
    connection_->begin_write();
    const Status written = write(term, batch);
    connection_->sql << (written.ok() ? "COMMIT" : "ROLLBACK");
    if (written.ok() && !batch.empty()) ++lineage_.commits;
    return written;
  };
  return promptly(*connection_, transact, batch.patience());
}

Status Database::write(std::uint64_t term, const Batch& batch) {
  const Time started = std::chrono::steady_clock::now();
  // The fence. It locks the lease's row, so no later term can begin before this transaction has ended.
  const bool leads = renew(term, kLeaseTime);
  WILCO_TRY(check_lineage());
  if (!leads) return Error{ErrorCode::kFailedPrecondition, "another replica has taken the lead"};
  if (batch.empty()) return {};
  write_changes(*connection_, batch.changes);
  append_audit(*connection_, batch.audit);
  connection_->sql << "UPDATE wilco_progress SET commits = commits + 1";
  connection_->stamp_file(lineage_.commits + 1);
  if (std::chrono::steady_clock::now() - started > kQuickCommit) renew(term, kLeaseTime);
  return {};
}

Status Database::release(std::uint64_t term) {
  return promptly(*connection_, [&]() -> Status {
    WILCO_TRY(check_lineage());
    connection_->sql << fmt::format("UPDATE wilco_lease SET expires_ms = 0 WHERE term = {}", term);
    return {};
  });
}

Result<std::vector<std::string>> Database::meet_replicas(const std::string& address) {
  return promptly(*connection_, [&]() -> Result<std::vector<std::string>> {
    soci::session& sql = connection_->sql;
    sql << "INSERT INTO wilco_replicas VALUES (:address, " << connection_->now_ms()
        << ") ON CONFLICT (address) DO UPDATE SET seen_ms = excluded.seen_ms",
        soci::use(address);
    sql << "DELETE FROM wilco_replicas WHERE seen_ms + 60000 < " << connection_->now_ms();
    std::vector<std::string> others(64);
    sql << "SELECT address FROM wilco_replicas WHERE address <> :address", soci::into(others),
        soci::use(address);
    return others;
  });
}

Result<State> Database::load(const std::function<void()>& progress) {
  // Each record shows that the server still answers.
  const auto on_record = [&] {
    if (connection_->watchdog) connection_->watchdog->start(2 * kPatience);
    progress();
  };
  const auto read = [&] {
    measure_audit(*connection_);
    on_record();
    return load_state(*connection_, on_record);
  };
  return promptly(*connection_, read, kPatienceForEverything);
}

Result<std::vector<AuditEntry>> Database::audit(const std::string& room, std::int64_t before,
                                                std::size_t count) {
  return promptly(*connection_, [&]() -> Result<std::vector<AuditEntry>> {
    return read_audit(*connection_, room, before, count);
  });
}

Result<Database::BackedUp> Database::back_up(BackupWriter& backup) {
  Connection& connection = *connection_;
  BackedUp counts;
  const auto add = [&](const auto& entry, std::size_t& count) {
    if (connection.watchdog) connection.watchdog->start(kPatienceForEverything);
    backup.add(entry);
    ++count;
  };
  const auto read = [&]() -> Result<BackedUp> {
    connection.begin_snapshot();
    const Lineage found = schema_version(connection, migrations()) == 0 ? Lineage{} : read_lineage(false);
    if (found.cluster.empty()) return invalid_argument("control has never run on this database");
    backup.begin({found.term, read_identity()});
    for (const char* table : kRecordTables) {
      if (!connection.has_table(table)) continue;
      connection.for_each_row(fmt::format("SELECT name, body FROM {}", table), [&](Connection::Columns row) {
        add(Row{std::string(row[0]), std::string(row[1])}, counts.records);
      });
    }
    for_each_audit_entry(connection, [&](const AuditEntry& entry) { add(entry, counts.audit_entries); });
    connection.sql << "COMMIT";
    backup.end();
    return counts;
  };
  return promptly(connection, read, kPatienceForEverything);
}

Result<Restored> Database::restore(BackupReader& backup, bool overwrite) {
  const auto transact = [&] {
    connection_->begin_slow_write();
    auto restored = replace_contents(backup, overwrite);
    connection_->sql << (restored.ok() ? "COMMIT" : "ROLLBACK");
    lineage_ = read_lineage();
    return restored;
  };
  return promptly(*connection_, transact, 6 * kPatienceForEverything);
}

Result<Restored> Database::replace_contents(BackupReader& backup, bool overwrite) {
  soci::session& sql = connection_->sql;
  sql << "INSERT INTO wilco_lease SELECT 0, '', '', 0 WHERE NOT EXISTS (SELECT 1 FROM wilco_lease)";
  sql << "UPDATE wilco_lease SET holder = ''";  // Locks the row.
  SqlInteger term = 0;
  SqlInteger time_left = 0;
  sql << "SELECT term, expires_ms - " << connection_->now_ms() << " FROM wilco_lease", soci::into(term),
      soci::into(time_left);
  if (is_shared() && time_left > 0) {
    return Error{ErrorCode::kFailedPrecondition,
                 "a wilco-control is running on this database; stop every replica first"};
  }
  if (term > 0 && !overwrite) {
    return Error{ErrorCode::kFailedPrecondition,
                 "the database is not empty; --overwrite replaces its rooms and sessions"};
  }
  const BackupHeader& header = backup.header();
  const Lineage old = read_lineage();
  sql << "DELETE FROM wilco_identity";
  write_identity(header.identity);
  auto restored =
      restore_tables(*connection_, backup, old.cluster == cluster_of(header.identity.ca_certificate));
  WILCO_TRY(restored);
  sql << fmt::format("UPDATE wilco_lease SET expires_ms = 0, term = {}",
                     std::max(static_cast<std::uint64_t>(term), header.term) + kTermsSkippedByRestore);
  sql << fmt::format(
      "UPDATE wilco_progress SET restored_ms = CASE WHEN {0} > restored_ms THEN {0} ELSE"
      " restored_ms + 1 END",
      connection_->now_ms());
  return restored;
}

}  // namespace wilco::control
