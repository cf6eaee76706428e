#pragma once

#include <span>
#include <vector>

namespace wilco::control {

class Connection;

// The statements that take the schema from one version to the next. Append; never edit a released one.
// Each one shuts out the releases before it, even in a rolling update, so prefer an addition (schema.cpp).
using Migration = std::vector<const char*>;
std::span<const Migration> migrations();

// Zero for an empty database. Throws if it is of a later version.
std::size_t schema_version(Connection& connection, std::span<const Migration> steps);

// Applies those not yet applied, all or none. Throws, also if the database is of a later version.
void migrate(Connection& connection, std::span<const Migration> steps);

}  // namespace wilco::control
