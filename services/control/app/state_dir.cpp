#include "services/control/app/state_dir.h"

#include <fmt/core.h>

#include "libs/config/files.h"
#include "libs/model/text.h"
#include "services/control/store/url.h"

namespace wilco::control {
namespace {

// Empty if it is absent, or is a pipe, which would block.
std::string content_of(const std::filesystem::path& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return {};
  auto content = config::read_small_file(path);
  return content.ok() ? *std::move(content) : "";
}

bool uses_default_database(const ServerSettings& settings) {
  const auto resolved = [](const std::filesystem::path& path) {
    std::error_code unreadable;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, unreadable), unreadable);
  };
  const auto path = sqlite_path(settings.database);
  return path && resolved(*path) == resolved(settings.state_dir / kDefaultDatabaseFile);
}

}  // namespace

Status make_state_dir(const ServerSettings& settings) {
  std::error_code error;
  if (std::filesystem::create_directories(settings.state_dir, error)) {
    std::filesystem::permissions(settings.state_dir, std::filesystem::perms::owner_all, error);
  }
  if (!error) return {};
  return invalid_argument(fmt::format("cannot create {}: {}", settings.state_dir.string(), error.message()));
}

Status update_private_file(const std::filesystem::path& path, const std::string& content) {
  using std::filesystem::perms;
  std::error_code absent;
  const bool is_private =
      std::filesystem::status(path, absent).permissions() == (perms::owner_read | perms::owner_write);
  return is_private && content_of(path) == content ? Status() : config::write_private_file(path, content);
}

DatabaseNote::DatabaseNote(const ServerSettings& settings)
    : settings_(settings),
      here_(settings.state_dir / "database-id"),
      elsewhere_(settings.state_dir / "database-is-elsewhere"),
      is_elsewhere_(!uses_default_database(settings)) {}

Status DatabaseNote::refuse_if_moved() const {
  std::error_code unreadable;
  if (settings_.names_database || !std::filesystem::exists(elsewhere_, unreadable)) return {};
  return invalid_argument(
      fmt::format("control last ran here on another database: give its --database, or delete {} to use {}",
                  elsewhere_.string(), describe_database(settings_.database)));
}

// The first line is for people. 0.2.0 wrote no second.
Lineage DatabaseNote::read() const {
  const std::string content = content_of(path());
  return parse_lineage(content.substr(content.find('\n') + 1)).value_or(Lineage{});
}

Status DatabaseNote::write(const Lineage& lineage) {
  if (written_ == lineage) return {};
  WILCO_TRY(update_private_file(
      path(), fmt::format("{}\n{}\n", model::printable(describe_database(settings_.database)),
                          format_lineage(lineage))));
  written_ = lineage;
  std::error_code absent;
  if (!is_elsewhere_) std::filesystem::remove(elsewhere_, absent);
  return {};
}

void DatabaseNote::forget() const {
  std::error_code absent;
  std::filesystem::remove(path(), absent);
}

Error DatabaseNote::explain(Error error) const {
  if (is_database_lost(error)) {
    error.message += fmt::format(
        ". To run on it as it is, delete {} and start control again; that can undo bans and the revoking of "
        "keys",
        path().string());
  }
  return error;
}

}  // namespace wilco::control
