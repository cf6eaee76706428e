#include "services/control/app/maintenance.h"

#include <spdlog/spdlog.h>

#include <cstring>
#include <fstream>

#include "libs/config/files.h"
#include "services/control/app/state_dir.h"
#include "services/control/store/backup.h"
#include "services/control/store/url.h"

namespace wilco::control {

Status back_up(const Settings& settings) {
  const auto database = Database::open(settings.database, Database::Use::kBackUp);
  WILCO_TRY(database);
  const auto contents = (*database)->dump();
  WILCO_TRY(contents);
  if (contents->identity.ca_key.empty()) return invalid_argument("control has never run on this database");
  WILCO_TRY(config::write_private_file(settings.backup_file, format_backup(*contents)));
  spdlog::info("wrote {} records and {} audit entries from {} to {}; it holds the cluster's secrets",
               contents->rows.size(), contents->audit.size(), describe_database(settings.database),
               settings.backup_file.string());
  return {};
}

Status restore(const Settings& settings) {
  const std::string name = settings.backup_file.string();
  std::ifstream file(settings.backup_file, std::ios::binary);
  if (!file) return invalid_argument(fmt::format("cannot read {}: {}", name, std::strerror(errno)));
  const auto contents = parse_backup(file);
  if (!contents.ok())
    return invalid_argument(fmt::format("cannot restore {}: {}", name, contents.error().message));
  if (sqlite_path(settings.database)) WILCO_TRY(make_state_dir(settings));
  const auto database = Database::open(settings.database);
  WILCO_TRY(database);
  WILCO_TRY((*database)->restore(*contents, settings.overwrite));
  spdlog::info("restored {} records and {} audit entries to {}", contents->rows.size(),
               contents->audit.size(), describe_database(settings.database));
  return {};
}

}  // namespace wilco::control
