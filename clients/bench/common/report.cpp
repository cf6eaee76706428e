#include "clients/bench/common/report.h"

#include <fmt/core.h>

#include <algorithm>

namespace wilco::bench {
namespace {

void round_numbers(Report& value) {
  if (value.is_number_float()) value = std::stod(fmt::format("{:.4g}", value.get<double>()));
  if (!value.is_structured()) return;
  for (Report& member : value) round_numbers(member);
}

std::string cell(const Report& value) {
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  return value.is_string() ? value.get<std::string>() : value.dump();
}

void print_table(const Report& rows) {
  std::vector<std::string> lines(rows.size() + 1);
  for (const auto& column : rows.front().items()) {
    std::vector<std::string> cells{column.key()};
    for (const Report& row : rows) cells.push_back(cell(row.value(column.key(), Report("-"))));
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (std::size_t i = 0; i < cells.size(); ++i) lines[i] += fmt::format("  {:>{}}", cells[i], width);
  }
  for (const std::string& line : lines) fmt::print("{}\n", line);
}

void print_object(const Report& object, const std::string& indent) {
  for (const auto& [key, value] : object.items()) {
    if (value.is_object()) {
      fmt::print("{}{}\n", indent, key);
      print_object(value, indent + "  ");
    } else if (value.is_array() && !value.empty() && value.front().is_object()) {
      fmt::print("{}{}\n", indent, key);
      print_table(value);
    } else {
      fmt::print("{:<40} {}\n", indent + key, cell(value));
    }
  }
}

}  // namespace

void print(Report report, bool as_json) {
  round_numbers(report);
  if (as_json) {
    fmt::print("{}\n", report.dump());
  } else {
    print_object(report, "");
  }
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values.at(values.size() / 2) + values.at((values.size() - 1) / 2)) / 2;
}

}  // namespace wilco::bench
