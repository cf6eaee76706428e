#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "libs/model/result.h"

namespace wilco::config {

// A YAML value that knows where it was written. Aliases and merge keys are already expanded, and a
// mapping's keys are distinct.
struct Yaml {
  enum class Kind { kNull, kScalar, kList, kMapping };

  Kind kind = Kind::kNull;
  std::string key;  // In a mapping: in lower case, with '_' for '-'.
  std::string scalar;
  std::vector<Yaml> children;
  std::shared_ptr<const std::string> file;
  int line = 1;

  const Yaml* find(std::string_view child_key) const;

  // "FILE:LINE: cause".
  Error error(std::string_view cause) const;
  Error unknown_key(const std::vector<std::string>& known) const;

  Result<std::string> text() const;
  Result<double> number() const;
  Result<bool> boolean() const;
  Result<std::vector<std::string>> texts() const;  // A list, one scalar, or nothing.
};

// Both refuse a document that is, or expands to, more than model::kMaxConfigFileBytes.
Result<Yaml> parse_yaml(const std::string& text, const std::string& file_name);
Result<Yaml> load_yaml(const std::filesystem::path& path);

}  // namespace wilco::config
