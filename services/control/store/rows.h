#pragma once

#include <array>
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

// In the order of Record's alternatives.
inline constexpr std::array<std::string_view, std::variant_size_v<Record>> kRecordKinds{
    "settings", "secret",     "key",       "relay",       "room",      "formation",
    "session",  "membership", "expulsion", "restriction", "departure", "write_count"};

std::string name_of(const Record& record);
std::string body_of(const Record& record);

// An index into kRecordKinds, or its size.
std::size_t kind_of(std::string_view name);
std::string_view first_id_of(std::string_view name);

// These fail, naming the row, if one is damaged. The last two also fail if it refers to what is not there.
Result<Record> record_from(const Row& row);
Status load_row(State& state, const Row& row);  // Rows must come in the order of their kinds.
Result<State> state_from(std::vector<Row> rows);

}  // namespace wilco::control
