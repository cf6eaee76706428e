#include "services/control/app/state_dir.h"

#include <fmt/core.h>

#include "libs/config/files.h"
#include "services/control/store/url.h"

namespace wilco::control {
namespace {

std::filesystem::path note_of_move(const Settings& settings) {
  return settings.state_dir / "database-is-elsewhere";
}

}  // namespace

Status make_state_dir(const Settings& settings) {
  std::error_code error;
  if (std::filesystem::create_directories(settings.state_dir, error)) {
    std::filesystem::permissions(settings.state_dir, std::filesystem::perms::owner_all, error);
  }
  if (!error) return {};
  return invalid_argument(fmt::format("cannot create {}: {}", settings.state_dir.string(), error.message()));
}

Status refuse_if_moved(const Settings& settings) {
  std::error_code unreadable;
  if (settings.names_database || !std::filesystem::exists(note_of_move(settings), unreadable)) return {};
  return invalid_argument(
      fmt::format("control last ran here on another database: give its --database, or delete {} to use {}",
                  note_of_move(settings).string(), describe_database(settings.database)));
}

Status note_whether_moved(const Settings& settings) {
  std::error_code absent;
  if (!std::filesystem::equivalent(sqlite_path(settings.database).value_or(""),
                                   settings.state_dir / kDefaultDatabaseFile, absent))
    return config::write_private_file(note_of_move(settings), describe_database(settings.database) + "\n");
  std::filesystem::remove(note_of_move(settings), absent);
  return {};
}

}  // namespace wilco::control
