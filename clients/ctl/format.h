#pragma once

#include <google/protobuf/message.h>
#include <google/protobuf/timestamp.pb.h>

#include <string>
#include <vector>

namespace wilco::ctl {

// Aligned columns. An empty cell shows as a dash, and no cell can carry a control character.
class Table {
 public:
  explicit Table(std::vector<std::string> headings) : rows_{std::move(headings)} {}

  void add(std::vector<std::string> cells);
  void print() const;

 private:
  std::vector<std::vector<std::string>> rows_;
};

// One line, with the field names of the .proto files.
std::string to_json(const google::protobuf::Message& message);

std::string utc(const google::protobuf::Timestamp& time);
std::string joined(const google::protobuf::RepeatedPtrField<std::string>& texts);
std::string yes_no(bool value);

// "NET_KIND_TEAM" and "NET_KIND_" give "team".
std::string short_name(const std::string& enum_name, std::string_view prefix);

}  // namespace wilco::ctl
