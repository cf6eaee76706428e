#pragma once

#include <memory>

#include "services/control/store/rows.h"

namespace wilco::control {

class Connection;

// What the replicas share, and that never changes.
struct Identity {
  std::string ca_certificate;  // PEM.
  std::string ca_key;          // PEM.
  std::string key_seed;        // The first admin, game and relay keys are derived from it.

  bool operator==(const Identity&) const = default;
};

struct AuditEntry {
  std::int64_t id = 0;  // Given by the database.
  WallTime time{};
  std::string actor;
  std::string action;
  std::string room;
  std::string detail;

  bool operator==(const AuditEntry&) const = default;
};

struct Batch {
  std::vector<Change> changes;
  std::vector<AuditEntry> audit;
};

struct Candidate {
  std::string id;       // Random for each start of the process.
  std::string address;  // Where the other replicas reach it.
};

struct Lease {
  bool won = false;
  std::uint64_t term = 0;
  std::string address;  // Its holder's.
};

// All that a database holds.
struct Contents {
  std::uint64_t term = 0;
  Identity identity;
  std::vector<Row> rows;
  std::vector<AuditEntry> audit;
};

inline constexpr std::chrono::milliseconds kLeaseTime{3000};
inline constexpr std::int64_t kAuditEntriesKept = 1'000'000;

// Blocking calls, each one transaction. After a call has failed, open the database again.
class Database {
 public:
  enum class Use : std::uint8_t { kOwn, kBackUp };  // A backup may read a file that control has open.

  // sqlite://PATH or postgresql://... To own it brings its schema up to date.
  static Result<std::unique_ptr<Database>> open(const std::string& url, Use use = Use::kOwn);

  explicit Database(std::unique_ptr<Connection> connection);
  ~Database();

  // Whether other replicas can lead from it.
  bool is_shared() const;

  // The stored one, which is `proposal` if there was none.
  Result<Identity> identity(const Identity& proposal);

  // Wins if the lease is free, has run out or is the candidate's own, with a new term above `above`.
  Result<Lease> acquire(const Candidate& candidate, std::uint64_t above = 0);
  // Renews the lease and writes the batch, synced to disk. If `term` has ended: kFailedPrecondition.
  Status commit(std::uint64_t term, const Batch& batch);
  Status release(std::uint64_t term);
  // Registers this replica, and returns the others that were seen in the last minute.
  Result<std::vector<std::string>> meet_replicas(const std::string& address);

  Result<std::vector<Row>> load();
  // Newest first, below the id `before`. An empty room is all.
  Result<std::vector<AuditEntry>> audit(const std::string& room, std::int64_t before, std::size_t count);

  Result<Contents> dump();
  // Refuses while a replica leads and, without `overwrite`, a database that has been used.
  Status restore(const Contents& contents, bool overwrite);

 private:
  std::vector<Row> read_rows();
  std::vector<AuditEntry> read_audit(const std::string& room, std::int64_t before, std::size_t count);
  Identity read_identity();
  void write_identity(const Identity& identity);
  void write_rows(const std::vector<std::string>& names_and_bodies);
  void append_audit(const std::vector<AuditEntry>& entries);

  std::unique_ptr<Connection> connection_;
};

}  // namespace wilco::control
