#pragma once

#include <optional>
#include <string>

namespace wilco::control {

inline constexpr std::string_view kSqliteScheme = "sqlite://";

inline bool is_postgresql(const std::string& url) {
  return url.starts_with("postgresql://") || url.starts_with("postgres://");
}

inline std::optional<std::string> sqlite_path(const std::string& url) {
  if (!url.starts_with(kSqliteScheme)) return std::nullopt;
  return url.substr(kSqliteScheme.size());
}

// Fit for a log, which a URL with its password is not.
inline std::string describe_database(const std::string& url) {
  return sqlite_path(url).value_or("PostgreSQL");
}

}  // namespace wilco::control
