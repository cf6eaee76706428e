#pragma once

#include <span>
#include <vector>

namespace wilco::control {

class Connection;

// The statements that take the schema from one version to the next. Append; never edit a released one.
using Migration = std::vector<const char*>;
std::span<const Migration> migrations();

// Applies those not yet applied, all or none. Throws, also if the database is of a later version.
void migrate(Connection& connection, std::span<const Migration> steps, bool may_upgrade = true);

}  // namespace wilco::control
