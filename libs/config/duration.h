#pragma once

#include <string_view>

#include "libs/model/basics.h"
#include "libs/model/result.h"

namespace wilco::config {

// Numbers with units, as in 500ms, 90s, 1.5h or 1d12h: above zero, and at most 100 years.
Result<Duration> parse_duration(std::string_view text);

}  // namespace wilco::config
