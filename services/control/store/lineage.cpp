#include "services/control/store/lineage.h"

#include <fmt/core.h>

#include <sstream>
#include <tuple>

namespace wilco::control {

Status check_descent(const Lineage& found, const Lineage& known) {
  if (known.cluster.empty()) return {};
  if (found.cluster.empty()) return database_lost("is empty");
  if (found.cluster != known.cluster) return database_lost("is another cluster's");
  const auto position = [](const Lineage& of) { return std::tuple(of.restored_ms, of.term, of.commits); };
  if (position(found) < position(known)) {
    return database_lost(
        fmt::format("has been rolled back, from commit {} of term {} to commit {} of term {}", known.commits,
                    known.term, found.commits, found.term));
  }
  if (known.has_records && !found.has_records && found.restored_ms == known.restored_ms)
    return database_lost("has been emptied");
  return {};
}

std::string format_lineage(const Lineage& lineage) {
  return fmt::format("{} {} {} {} {:d}", lineage.cluster, lineage.restored_ms, lineage.term, lineage.commits,
                     lineage.has_records);
}

std::optional<Lineage> parse_lineage(const std::string& line) {
  Lineage lineage;
  std::istringstream words(line);
  words >> lineage.cluster >> lineage.restored_ms >> lineage.term >> lineage.commits >> lineage.has_records;
  return words ? std::optional(lineage) : std::nullopt;
}

Error database_lost(std::string_view cause) {
  return {ErrorCode::kNotFound,
          fmt::format("the database is unavailable: it {}; bring control's own back, or restore a backup",
                      cause)};
}

bool is_database_lost(const Error& error) { return error.code == ErrorCode::kNotFound; }

}  // namespace wilco::control
