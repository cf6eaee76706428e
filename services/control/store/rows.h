#pragma once

#include <string>
#include <vector>

#include "services/control/core/state.h"

namespace wilco::control {

// A record as stored.
struct Row {
  std::string name;  // Its kind, then the ids that tell it from others of the kind, separated by tabs.
  std::string body;  // JSON. A missing key has its default, so that later versions can add keys.

  bool operator==(const Row&) const = default;
};

std::string name_of(const Record& record);
std::string body_of(const Record& record);

// Fails, naming the row, if one is damaged or refers to what is not there.
Result<State> state_from(std::vector<Row> rows);

}  // namespace wilco::control
