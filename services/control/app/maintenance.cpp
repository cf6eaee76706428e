#include "services/control/app/maintenance.h"

#include <spdlog/spdlog.h>

#include <cstring>
#include <fstream>
#include <iostream>

#include "services/control/app/backup_file.h"
#include "services/control/app/state_dir.h"
#include "services/control/store/database.h"
#include "services/control/store/url.h"

namespace wilco::control {
namespace {

Result<Database::BackedUp> write_backup(Database& database, const ServerSettings& settings) {
  std::optional<Error> failure;
  // The database would report what is thrown through it as its own failure.
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const std::system_error& error) {
      failure = Error{ErrorCode::kUnavailable, error.what()};
    }
  };
  std::optional<BackupFile> file;
  attempt([&] { file.emplace(settings.backup_file, sqlite_path(settings.database).value_or("")); });
  if (failure) return *failure;
  BackupWriter writer([&](std::string_view line) {
    attempt([&] { file->write(line); });
    if (failure) throw std::runtime_error(failure->message);
  });
  auto counts = database.back_up(writer);
  if (counts.ok()) attempt([&] { file->finish(); });
  if (failure) return *failure;
  return counts;
}

Result<std::unique_ptr<Database>> open_if_sound(const std::string& url) {
  auto database = Database::open(url);
  WILCO_TRY(database);
  WILCO_TRY((*database)->check_integrity());
  return database;
}

// A damaged SQLite file cannot be restored into, so it is renamed.
Result<std::unique_ptr<Database>> open_for_restore(const ServerSettings& settings) {
  const auto path = sqlite_path(settings.database);
  if (path) WILCO_TRY(make_state_dir(settings));
  auto database = open_if_sound(settings.database);
  if (database.ok() || database.error().code != ErrorCode::kInternal || !path) return database;
  if (!settings.overwrite)
    return Error{ErrorCode::kFailedPrecondition, database.error().message + "; --overwrite sets it aside"};
  std::error_code absent;
  for (const char* suffix : {"", "-wal", "-shm"})
    std::filesystem::rename(*path + suffix, *path + ".damaged" + suffix, absent);
  spdlog::warn("{}; it has been renamed {}.damaged", database.error().message, *path);
  return Database::open(settings.database);
}

void report_restore(const Restored& restored, const ServerSettings& settings) {
  spdlog::info("restored {} records and {} audit entries to {}", restored.records, restored.audit_entries,
               describe_database(settings.database));
  if (restored.had_records) {
    spdlog::info("kept {} bans, mutes and kicks, and {} revoked or new keys, that are later than the backup",
                 restored.restrictions_kept, restored.keys_kept);
  }
  if (restored.had_records && restored.same_cluster) return;
  spdlog::warn(
      "the database held nothing of this cluster's, so any bans, mutes, kicks and revoked keys that are "
      "later than "
      "the backup are undone, unless a control that led before is still running; make them again");
}

}  // namespace

Status back_up(const ServerSettings& settings) {
  const auto database = Database::open_shared(settings.database);
  WILCO_TRY(database);
  const auto counts = write_backup(**database, settings);
  WILCO_TRY(counts);
  spdlog::info("wrote {} records and {} audit entries from {} to {}; it holds the cluster's secrets",
               counts->records, counts->audit_entries, describe_database(settings.database),
               settings.backup_file.string());
  return {};
}

Status restore(const ServerSettings& settings) {
  const std::string name = settings.backup_file == "-" ? "/dev/stdin" : settings.backup_file.string();
  const auto failure = [&](const Error& error) {
    return Error{error.code, fmt::format("cannot restore {}: {}", name, error.message)};
  };
  // Standard input may be a socket, which cannot be opened by name.
  const bool is_standard_input = name == "/dev/stdin";
  std::ios::sync_with_stdio(false);
  std::ifstream file;
  if (!is_standard_input) file.open(name, std::ios::binary);
  if (!file) return invalid_argument(fmt::format("cannot read {}: {}", name, std::strerror(errno)));
  auto backup = BackupReader::open(is_standard_input ? std::cin : file);
  if (!backup.ok()) return failure(backup.error());

  const auto database = open_for_restore(settings);
  WILCO_TRY(database);
  const auto restored = (*database)->restore(*backup, settings.overwrite);
  if (!restored.ok()) return failure(restored.error());
  const DatabaseNote note(settings);
  if (note.read().cluster != (*database)->lineage().cluster) note.forget();
  report_restore(*restored, settings);
  return {};
}

}  // namespace wilco::control
