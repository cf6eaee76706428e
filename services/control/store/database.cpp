#include "services/control/store/database.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "services/control/store/connection.h"
#include "services/control/store/schema.h"

namespace wilco::control {
namespace {

using SqlInteger = long long;  // The 64-bit type that SOCI binds.

// Relays and tokens may know of terms that came after the backup was made.
constexpr SqlInteger kTermsSkippedByRestore = 1000;

// A new leader's lease until its first commit.
constexpr std::chrono::milliseconds kTimeToLoad{15'000};

constexpr Duration kPatienceForEverything = std::chrono::minutes(10);
constexpr Duration kPatienceForEachChange = std::chrono::milliseconds(1);

struct NetEffect {
  std::vector<std::string> erased;
  std::vector<std::string> names_and_bodies;
};

NetEffect net_effect(const std::vector<Change>& changes) {
  std::map<std::string, const Change*> latest;
  for (const Change& change : changes) latest[name_of(change.record)] = &change;
  NetEffect effect;
  for (const auto& [name, change] : latest) {
    if (change->erased) {
      effect.erased.push_back(name);
    } else {
      effect.names_and_bodies.push_back(name);
      effect.names_and_bodies.push_back(body_of(change->record));
    }
  }
  return effect;
}

Error database_error(std::string cause) {
  // libpq's reason follows this line of SOCI's.
  constexpr std::string_view kPreamble = "Cannot establish connection to the database.\n";
  if (cause.starts_with(kPreamble)) cause.erase(0, kPreamble.size());
  cause.resize(std::min(cause.find('\n'), cause.size()));
  return {ErrorCode::kUnavailable, "the database is unavailable: " + cause};
}

template <typename Function>
auto guarded(const Function& function) -> decltype(function()) {
  try {
    return function();
  } catch (const soci::soci_error& error) {
    return database_error(error.get_error_message());  // what() adds the bound values, secrets among them.
  } catch (const std::runtime_error& error) {
    return database_error(error.what());
  }
}

template <typename Function>
auto promptly(Connection& connection, const Function& function, Duration patience = kPatience)
    -> decltype(function()) {
  if (!connection.watchdog) return guarded(function);
  connection.watchdog->start(patience);
  auto result = guarded(function);
  connection.watchdog->stop();
  if (!result.ok() && connection.watchdog->has_fired()) return database_error("it has stopped answering");
  return result;
}

}  // namespace

Result<std::unique_ptr<Database>> Database::open(const std::string& url, Use use) {
  return guarded([&]() -> Result<std::unique_ptr<Database>> {
    auto connection = std::make_unique<Connection>(url, use == Use::kOwn);
    WILCO_TRY(promptly(
        *connection,
        [&]() -> Status {
          migrate(*connection, migrations(), use == Use::kOwn);
          return {};
        },
        kPatienceForEverything));
    return std::make_unique<Database>(std::move(connection));
  });
}

Database::Database(std::unique_ptr<Connection> connection) : connection_(std::move(connection)) {}
Database::~Database() = default;

bool Database::is_shared() const { return connection_->is_shared(); }

Result<Identity> Database::identity(const Identity& proposal) {
  return guarded([&]() -> Result<Identity> {
    write_identity(proposal);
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
    sql << fmt::format(
        "UPDATE wilco_lease SET term = CASE WHEN term > {0} THEN term ELSE {0} END + 1, holder = :id,"
        " address = :address, expires_ms = {1} + {2} WHERE holder = :self OR {3}",
        above, connection_->now_ms(), kTimeToLoad.count(), vacant),
        soci::use(candidate.id), soci::use(candidate.address), soci::use(candidate.id);
    SqlInteger term = 0;
    std::string holder;
    std::string address;
    sql << "SELECT term, holder, address FROM wilco_lease", soci::into(term), soci::into(holder),
        soci::into(address);
    return Lease{holder == candidate.id, static_cast<std::uint64_t>(term), address};
  });
}

Status Database::commit(std::uint64_t term, const Batch& batch) {
  return promptly(
      *connection_,
      [&]() -> Status {
        soci::session& sql = connection_->sql;
        const auto renew = [&] {
          const std::string text = fmt::format("UPDATE wilco_lease SET expires_ms = {} + {} WHERE term = {}",
                                               connection_->now_ms(), kLeaseTime.count(), term);
          soci::statement statement = sql.prepare << text;
          statement.execute(true);
          return statement.get_affected_rows() == 1;
        };
        const NetEffect effect = net_effect(batch.changes);
        connection_->begin_write();
        connection_->run_for_rows("DELETE FROM wilco_records WHERE name IN (", 1, effect.erased, ")");
        write_rows(effect.names_and_bodies);
        append_audit(batch.audit);
        // The fence. It locks the lease's row, so no later term can begin before this transaction has ended.
        if (!renew()) {
          sql << "ROLLBACK";
          return Error{ErrorCode::kFailedPrecondition, "another replica has taken the lead"};
        }
        sql << "COMMIT";
        return {};
      },
      kPatience + kPatienceForEachChange * batch.changes.size());
}

void Database::write_rows(const std::vector<std::string>& names_and_bodies) {
  connection_->run_for_rows("INSERT INTO wilco_records VALUES ", 2, names_and_bodies,
                            " ON CONFLICT (name) DO UPDATE SET body = excluded.body");
}

void Database::append_audit(const std::vector<AuditEntry>& entries) {
  if (entries.empty()) return;
  SqlInteger id = 0;
  connection_->sql << "SELECT COALESCE(MAX(id), 0) FROM wilco_audit", soci::into(id);
  std::vector<std::string> values;
  for (const AuditEntry& entry : entries) {
    values.insert(values.end(), {std::to_string(++id), std::to_string(entry.time.time_since_epoch().count()),
                                 entry.actor, entry.action, entry.room, entry.detail});
  }
  connection_->run_for_rows("INSERT INTO wilco_audit VALUES ", 6, values, "");
  if (id > kAuditEntriesKept)
    connection_->sql << fmt::format("DELETE FROM wilco_audit WHERE id <= {}", id - kAuditEntriesKept);
}

Status Database::release(std::uint64_t term) {
  return promptly(*connection_, [&]() -> Status {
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

Result<std::vector<Row>> Database::load() {
  return promptly(
      *connection_, [&]() -> Result<std::vector<Row>> { return read_rows(); }, kPatienceForEverything);
}

std::vector<Row> Database::read_rows() {
  std::vector<Row> rows;
  Row row;
  soci::statement query = (connection_->sql.prepare << "SELECT name, body FROM wilco_records",
                           soci::into(row.name), soci::into(row.body));
  for (query.execute(); query.fetch();) rows.push_back(row);
  return rows;
}

Result<std::vector<AuditEntry>> Database::audit(const std::string& room, std::int64_t before,
                                                std::size_t count) {
  return promptly(*connection_,
                  [&]() -> Result<std::vector<AuditEntry>> { return read_audit(room, before, count); });
}

std::vector<AuditEntry> Database::read_audit(const std::string& room, std::int64_t before,
                                             std::size_t count) {
  const std::string text = fmt::format(
      "SELECT id, time_ns, actor, action, room, detail FROM wilco_audit WHERE {} = :room AND id < {}"
      " ORDER BY id DESC LIMIT {}",
      room.empty() ? "''" : "room", before, count);
  AuditEntry entry;
  SqlInteger id = 0;
  SqlInteger time = 0;
  soci::statement query =
      (connection_->sql.prepare << text, soci::into(id), soci::into(time), soci::into(entry.actor),
       soci::into(entry.action), soci::into(entry.room), soci::into(entry.detail), soci::use(room));
  std::vector<AuditEntry> entries;
  for (query.execute(); query.fetch();) {
    entry.id = id;
    entry.time = WallTime(Duration(time));
    entries.push_back(entry);
  }
  return entries;
}

Result<Contents> Database::dump() {
  return guarded([&]() -> Result<Contents> {
    connection_->begin_snapshot();
    SqlInteger term = 0;
    connection_->sql << "SELECT term FROM wilco_lease", soci::into(term);
    Contents contents{static_cast<std::uint64_t>(term), read_identity(), read_rows(),
                      read_audit("", std::numeric_limits<std::int64_t>::max(), kAuditEntriesKept)};
    connection_->sql << "COMMIT";
    std::ranges::reverse(contents.audit);
    return contents;
  });
}

Status Database::restore(const Contents& contents, bool overwrite) {
  return guarded([&]() -> Status {
    soci::session& sql = connection_->sql;
    const auto refuse = [&](const char* why) {
      sql << "ROLLBACK";
      return Error{ErrorCode::kFailedPrecondition, why};
    };
    std::vector<std::string> values;
    for (const Row& row : contents.rows) values.insert(values.end(), {row.name, row.body});
    connection_->begin_write();
    sql << "UPDATE wilco_lease SET holder = ''";  // Locks the row.
    SqlInteger term = 0;
    SqlInteger time_left = 0;
    sql << "SELECT term, expires_ms - " << connection_->now_ms() << " FROM wilco_lease", soci::into(term),
        soci::into(time_left);
    if (is_shared() && time_left > 0)
      return refuse("a wilco-control is running on this database; stop every replica first");
    if (term > 0 && !overwrite)
      return refuse("the database is not empty; --overwrite replaces all that it holds");
    for (const char* table : {"wilco_records", "wilco_audit", "wilco_identity"})
      sql << "DELETE FROM " << table;
    write_identity(contents.identity);
    write_rows(values);
    append_audit(contents.audit);
    sql << fmt::format("UPDATE wilco_lease SET expires_ms = 0, term = {}",
                       std::max(term, static_cast<SqlInteger>(contents.term)) + kTermsSkippedByRestore);
    sql << "COMMIT";
    return {};
  });
}

}  // namespace wilco::control
