#include "clients/ctl/format.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>

#include "libs/model/text.h"

namespace wilco::ctl {
namespace {

// fmt pads by columns on the terminal, so the padding it adds tells how many the text takes.
std::size_t columns_of(const std::string& text) {
  const std::size_t ample = 2 * text.size() + 1;
  return ample - (fmt::formatted_size("{:<{}}", text, ample) - text.size());
}

}  // namespace

void Table::add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = cell.empty() ? "-" : model::printable(cell);
  rows_.push_back(std::move(cells));
}

void Table::print() const {
  std::vector<std::size_t> widths(rows_.front().size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], columns_of(row[i]));
  }
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i) fmt::print("{:<{}}  ", row[i], widths[i]);
    fmt::print("{}\n", row.back());
  }
}

std::string to_json(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  std::string json;
  std::ignore = google::protobuf::util::MessageToJsonString(message, &json, options);
  return json;
}

std::string utc(const google::protobuf::Timestamp& time) {
  return fmt::format("{:%F %T}Z", fmt::gmtime(static_cast<std::time_t>(time.seconds())));
}

std::string joined(const google::protobuf::RepeatedPtrField<std::string>& texts) {
  return fmt::format("{}", fmt::join(texts, ","));
}

std::string yes_no(bool value) { return value ? "yes" : "no"; }

std::string short_name(const std::string& enum_name, std::string_view prefix) {
  std::string name = enum_name.substr(std::min(prefix.size(), enum_name.size()));
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return name;
}

}  // namespace wilco::ctl
