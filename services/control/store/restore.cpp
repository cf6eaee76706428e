#include "services/control/store/restore.h"

#include <fmt/core.h>

#include "services/control/core/moderation.h"
#include "services/control/store/carry_over.h"
#include "services/control/store/record_tables.h"

namespace wilco::control {
namespace {

constexpr std::size_t kAuditBytesAtOnce = 1 << 20;

// Restrictions stay in their table, since there may be a million, and a row of the backup replaces one only
// if it is the newer. Keys are few, and are merged in memory.
class Restoration {
 public:
  Restoration(Connection& connection, bool same_cluster) : connection_(connection), writer_(connection) {
    outcome_.same_cluster = same_cluster;
  }

  void clear_tables() {
    keep_unsettled_kicks();
    read_later<RestrictionRecord>("restriction", [&](const Row& row, const RestrictionRecord& record) {
      later_restrictions_.emplace(row.name, record.created);
    });
    read_later<KeyRecord>("key",
                          [&](const Row& /*row*/, const KeyRecord& key) { later_keys_.push_back(key); });
    outcome_.restrictions_kept = later_restrictions_.size();
    outcome_.had_records = !later_keys_.empty() || !later_restrictions_.empty();
    if (outcome_.same_cluster) read_later<model::ClusterSecret>("secret", [](const Row&, const auto&) {});

    soci::session& sql = connection_.sql;
    sql << "DELETE FROM wilco_extra_records";
    sql << fmt::format("DELETE FROM wilco_records WHERE NOT ({} OR {})",
                       is_of_kind(connection_, "restriction"),
                       outcome_.same_cluster ? is_of_kind(connection_, "secret") : "FALSE");
    for (const std::string& name : damaged_) writer_.erase(name);
    writer_.flush();
    if (!outcome_.same_cluster) sql << "DELETE FROM wilco_audit";
    connection_.for_each_row("SELECT MAX(time_ns) FROM wilco_audit", [&](Connection::Columns row) {
      if (!row[0].empty()) audited_until_ = WallTime(Duration(integer_from(row[0])));
    });
  }

  Status add(const Row& row) {
    ++outcome_.records;
    const auto later = later_restrictions_.find(row.name);
    if (later != later_restrictions_.end() || row.name.starts_with("key\t")) {
      const auto record = record_from(row);
      WILCO_TRY(record);
      if (const auto* key = std::get_if<KeyRecord>(&*record)) {
        restored_keys_.emplace(key->id, *key);
      } else if (later->second > std::get<RestrictionRecord>(*record).created) {
        return {};
      } else {
        --outcome_.restrictions_kept;
      }
    }
    writer_.put(row.name, row.body);
    return {};
  }

  void add(AuditEntry entry) {
    if (audited_until_ && entry.time <= *audited_until_) return;
    ++outcome_.audit_entries;
    audit_bytes_ += sizeof(entry) + entry.bytes();
    audit_.push_back(std::move(entry));
    if (audit_bytes_ < kAuditBytesAtOnce) return;
    append_audit(connection_, std::exchange(audit_, {}));
    audit_bytes_ = 0;
  }

  Restored finish() {
    append_audit(connection_, audit_);
    writer_.flush();
    for (const KeyRecord& later : later_keys_) {
      const auto key = carried_key(later, find_in(restored_keys_, later.id), outcome_.same_cluster);
      if (!key) continue;
      writer_.put(name_of(*key), body_of(*key));
      ++outcome_.keys_kept;
    }
    writer_.flush();
    return outcome_;
  }

 private:
  // A damaged row may be the reason for the restore, so it is dropped and is no error.
  template <typename Kind>
  void read_later(std::string_view kind, const auto& each) {
    for_each_row_of_kind(connection_, kind, [&](const Row& row) {
      const auto record = record_from(row);
      record.ok() ? each(row, std::get<Kind>(*record)) : damaged_.push_back(row.name);
    });
  }

  // 0.2.0 kept a kick only as an ExpulsionRecord, which goes with its room.
  void keep_unsettled_kicks() {
    std::vector<Change> kicks;
    read_later<ExpulsionRecord>("expulsion", [&](const Row& /*row*/, const ExpulsionRecord& record) {
      if (record.settled || record.ended.reason != model::CloseReason::kKicked) return;
      kicks.push_back({RestrictionRecord{.key = {Sanction::kKick, record.room, record.player},
                                         .until = record.time + kLapseAfter,
                                         .reason = record.ended.message,
                                         .created = record.time}});
    });
    write_changes(connection_, kicks);
  }

  Connection& connection_;
  RowWriter writer_;
  Restored outcome_;
  std::unordered_map<std::string, WallTime> later_restrictions_;  // When each was made, by its row's name.
  std::vector<KeyRecord> later_keys_;
  ByName<KeyRecord> restored_keys_;
  std::vector<std::string> damaged_;
  std::optional<WallTime> audited_until_;
  std::vector<AuditEntry> audit_;
  std::size_t audit_bytes_ = 0;
};

Result<Restored> fill_tables(Connection& connection, BackupReader& backup, bool same_cluster) {
  Restoration restoration(connection, same_cluster);
  restoration.clear_tables();
  while (true) {
    auto entry = backup.next();
    WILCO_TRY(entry);
    if (const auto* row = std::get_if<Row>(&*entry)) {
      WILCO_TRY(restoration.add(*row));
    } else if (auto* audited = std::get_if<AuditEntry>(&*entry)) {
      restoration.add(std::move(*audited));
    } else {
      return restoration.finish();
    }
  }
}

}  // namespace

Result<Restored> restore_tables(Connection& connection, BackupReader& backup, bool same_cluster) {
  auto restored = fill_tables(connection, backup, same_cluster);
  WILCO_TRY(restored);
  WILCO_TRY(load_state(connection, [] {}));  // Control must be able to start on it.
  return restored;
}

}  // namespace wilco::control
