#pragma once

#include <optional>
#include <string>

#include "libs/model/result.h"

namespace wilco::control {

// Which database this is, and how far it has come. Control compares what it finds with what it last saw, and
// so notices a database that has been emptied, swapped or rolled back. To lead from such a one would close
// rooms, lift bans and bring revoked keys back.
struct Lineage {
  std::string cluster;           // A digest of its CA. Empty until control has run on it.
  std::int64_t restored_ms = 0;  // When `restore` last filled it, which is going back on purpose.
  std::uint64_t term = 0;
  std::uint64_t commits = 0;  // 0.2.0 does not count them, so they order only the states of one term.
  bool has_records = false;

  bool operator==(const Lineage&) const = default;
};

// Passes if `found` is `known` or has come of it. Anything comes of a lineage with no cluster.
Status check_descent(const Lineage& found, const Lineage& known);

// One line, with no line end.
std::string format_lineage(const Lineage& lineage);
std::optional<Lineage> parse_lineage(const std::string& line);

// For a database that is not the one that control knows. `cause` follows "it".
Error database_lost(std::string_view cause);
bool is_database_lost(const Error& error);

}  // namespace wilco::control
