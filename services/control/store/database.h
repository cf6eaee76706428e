#pragma once

#include <memory>

#include "services/control/store/lineage.h"
#include "services/control/store/restore.h"

namespace wilco::control {

struct Batch {
  std::vector<Change> changes;
  std::vector<AuditEntry> audit;
  std::size_t bytes = 0;  // Roughly.

  bool empty() const { return changes.empty() && audit.empty(); }
  // How long the database may take over it before it counts as unavailable.
  Duration patience() const;
};

struct Candidate {
  std::string id;       // Random for each start of the process.
  std::string address;  // Where the other replicas reach it.
};

// The right to write, which is one row of the database. It is vacant, or held by one replica for one term
// until a time on the database's own clock. Each win begins a higher term. Every commit renews the row in its
// own transaction, and fails if the term has changed. So a leader that was frozen or cut off can write
// nothing once another has won, whatever any replica's clock says: the time decides only how soon another may
// try.
struct Lease {
  bool won = false;
  std::uint64_t term = 0;
  std::string address;  // Its holder's.
};

inline constexpr std::chrono::milliseconds kLeaseTime{3000};

// Blocking calls, each one transaction. After a call has failed, open the database again. The error is
// kInternal if the database is damaged, and see is_database_lost().
class Database {
 public:
  // sqlite://PATH or postgresql://... It brings the schema up to date. Unless the database has come of
  // `known`, it is refused and left as it is.
  static Result<std::unique_ptr<Database>> open(const std::string& url, const Lineage& known = {});
  // Takes no lock and changes no schema, so a running control may have it open.
  static Result<std::unique_ptr<Database>> open_shared(const std::string& url);

  explicit Database(std::unique_ptr<Connection> connection);
  ~Database();

  // Whether other replicas can lead from it.
  bool is_shared() const;

  // The latest seen. Each commit checks that the database has come of it, and so does verify().
  const Lineage& lineage() const { return lineage_; }
  Status verify();
  // Reads all of a SQLite file.
  Status check_integrity();

  // The stored one, which is `proposal` if there was none.
  Result<Identity> identity(const Identity& proposal);

  // Wins if the lease is free, has run out or is the candidate's own, with a new term above `above`.
  Result<Lease> acquire(const Candidate& candidate, std::uint64_t above = 0);
  // Gives a new leader more time to load.
  Status extend(std::uint64_t term);
  // Renews the lease and writes the batch, synced to disk. If `term` has ended: kFailedPrecondition.
  Status commit(std::uint64_t term, const Batch& batch);
  Status release(std::uint64_t term);
  // Registers this replica, and returns the others that were seen in the last minute.
  Result<std::vector<std::string>> meet_replicas(const std::string& address);

  // For the lease's holder. `progress` is called for each record.
  Result<State> load(const std::function<void()>& progress = [] {});
  // Newest first, below the id `before`. An empty room is all.
  Result<std::vector<AuditEntry>> audit(const std::string& room, std::int64_t before, std::size_t count);

  struct BackedUp {
    std::size_t records = 0;
    std::size_t audit_entries = 0;
  };
  // One consistent snapshot.
  Result<BackedUp> back_up(BackupWriter& backup);
  // All or nothing. Refuses while a replica leads and, without `overwrite`, a database that has been used.
  Result<Restored> restore(BackupReader& backup, bool overwrite);

 private:
  Status prepare(const Lineage& known);
  Lineage read_lineage(bool has_progress = true);
  Status check_lineage();
  bool renew(std::uint64_t term, std::chrono::milliseconds time);
  Status write(std::uint64_t term, const Batch& batch);
  Result<Restored> replace_contents(BackupReader& backup, bool overwrite);
  Identity read_identity();
  void write_identity(const Identity& identity);

  std::unique_ptr<Connection> connection_;
  Lineage lineage_;
};

}  // namespace wilco::control
