#pragma once

#include "services/control/store/backup.h"

namespace wilco::control {

struct Restored {
  std::size_t records = 0;
  std::size_t audit_entries = 0;  // Those that the database lacked.
  bool had_records = false;       // If not, there was nothing to carry over.
  bool same_cluster = false;
  std::size_t restrictions_kept = 0;  // Later than the backup.
  std::size_t keys_kept = 0;
};

// Replaces the records and the audit log with a backup's, but for what carry_over.h keeps. A cluster's own
// audit log stays too. It needs a transaction, and throws. After an error, roll back.
Result<Restored> restore_tables(Connection& connection, BackupReader& backup, bool same_cluster);

}  // namespace wilco::control
