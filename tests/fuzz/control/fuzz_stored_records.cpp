// Backups, and the records in them.

#include <sstream>

#include "services/control/store/backup.h"
#include "services/control/store/lineage.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wilco::control;
  const std::string text(wilco::as_text({data, size}));
  std::istringstream backup(text);
  if (auto reader = BackupReader::open(backup); reader.ok()) {
    for (auto entry = reader->next(); entry.ok() && !std::holds_alternative<BackupReader::End>(*entry);)
      entry = reader->next();
  }
  std::ignore = parse_lineage(text);

  // A checksum guards the rows of a backup, so these are tried directly: the input is each kind's last key.
  const std::vector<Record> records{
      SettingsRecord{},   wilco::model::ClusterSecret{}, RelayRecord{.workers = {{}}}, RoomRecord{"r"},
      SessionRecord{"r"}, FormationRecord{"r"},          RestrictionRecord{}};
  for (std::size_t changed = 0; changed < records.size(); ++changed) {
    std::vector<Row> rows;
    rows.reserve(records.size());
    for (const Record& record : records) rows.push_back({name_of(record), body_of(record)});
    rows[changed].body.insert(rows[changed].body.size() - 1, "," + text);
    std::ignore = state_from(std::move(rows));
  }
  return 0;
}
