#pragma once

#include <nlohmann/json.hpp>
#include <vector>

namespace wilco::bench {

// An object of figures. A member may be an object of figures, or an array of such objects: a table.
using Report = nlohmann::ordered_json;

// To standard output, with numbers to four significant digits.
void print(Report report, bool as_json);

double median(std::vector<double> values);

}  // namespace wilco::bench
