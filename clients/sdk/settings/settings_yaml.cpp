#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <optional>
#include <set>

#include "libs/model/result.h"
#include "libs/model/text.h"
#include "wilco/settings_file.h"

namespace wilco::sdk {
namespace {

Error at_line(const YAML::Mark& mark, std::string_view message) {
  return {ErrorCode::kInvalidArgument, fmt::format("line {}: {}", std::max(mark.line, 0) + 1, message)};
}

bool is_group(std::string_view key) {
  return model::equal_ignoring_case(key, "layers") || model::equal_ignoring_case(key, "net_volume") ||
         model::equal_ignoring_case(key, "player_volume");
}

// A list is only for `layers`, and stands for its items with commas between.
std::optional<std::string> text_of(const YAML::Node& node, bool may_be_list) {
  if (node.IsNull() || node.IsScalar()) return node.Scalar();
  if (!node.IsSequence() || !may_be_list) return std::nullopt;
  std::string list;
  for (const YAML::Node& item : node) {
    if (!item.IsScalar() || list.size() > 100) return std::nullopt;
    list += (list.empty() ? "" : ",") + item.Scalar();
  }
  return list;
}

Status read_map(const YAML::Node& map, const std::string& prefix, Settings& settings) {
  std::set<std::string> seen;
  for (const auto& entry : map) {
    const YAML::Mark mark = entry.first.Mark();
    const std::string key = prefix + entry.first.Scalar();
    if (!seen.insert(key).second) return at_line(mark, fmt::format("{} is set twice", model::quoted(key)));
    if (is_group(key) && (entry.second.IsMap() || entry.second.IsNull())) {
      WILCO_TRY(read_map(entry.second, key + ".", settings));
      continue;
    }
    const auto text = text_of(entry.second, is_group(key));
    if (!text) return at_line(mark, fmt::format("{} takes one value", model::quoted(key)));
    if (const Status status = settings.set(key, *text); !status.ok())
      return at_line(mark, status.error().message);
  }
  return {};
}

}  // namespace

Result<Settings> parse_settings(std::string_view yaml) {
  try {
    const std::vector<YAML::Node> documents = YAML::LoadAll(std::string(yaml));
    if (documents.size() > 1) return at_line(documents[1].Mark(), "a second YAML document is not allowed");
    const YAML::Node root = documents.empty() ? YAML::Node() : documents[0];
    if (!root.IsMap() && !root.IsNull()) return at_line(root.Mark(), "expected lines of \"key: value\"");
    Settings settings;
    WILCO_TRY(read_map(root, "", settings));
    return settings;
  } catch (const YAML::Exception& error) {
    return at_line(error.mark, model::printable(error.msg));
  }
}

std::string format_settings(const Settings& settings) {
  YAML::Emitter out;
  out << YAML::BeginMap;
  std::string open_group;
  for (const auto& [key, value] : settings.entries()) {
    const std::size_t dot = key.find('.');
    const std::string group = dot == std::string::npos ? "" : key.substr(0, dot);
    if (group != open_group) {
      if (!open_group.empty()) out << YAML::EndMap;
      if (!group.empty()) out << group << YAML::BeginMap;
      open_group = group;
    }
    out << key.substr(group.empty() ? 0 : dot + 1) << value;
  }
  if (!open_group.empty()) out << YAML::EndMap;
  out << YAML::EndMap;
  return std::string(out.c_str()) + "\n";
}

}  // namespace wilco::sdk
