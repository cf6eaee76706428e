#pragma once

// A backup is JSON, one object a line: a header, the records, the audit log, and a trailer with a checksum.

#include <iosfwd>

#include "services/control/store/database.h"

namespace wilco::control {

std::string format_backup(const Contents& contents);

// Refuses one that is cut short, altered or of a later version.
Result<Contents> parse_backup(std::istream& input);

}  // namespace wilco::control
