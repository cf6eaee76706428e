#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <optional>
#include <set>
#include <sstream>

#include "clients/sdk/settings/yaml_text.h"
#include "libs/model/text.h"
#include "wilco/settings_file.h"

namespace wilco::sdk {
namespace {

struct Fault {
  YAML::Mark mark;
  std::string cause;
};

struct DocumentStart final : YAML::EventHandler {
  using At = const YAML::Mark&;
  using Name = const std::string&;

  void OnDocumentStart(At at) override { mark = at; }
  void OnMapStart(At, Name, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceStart(At, Name, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnScalar(At, Name, YAML::anchor_t, Name) override {}
  void OnAlias(At, YAML::anchor_t) override {}
  void OnNull(At, YAML::anchor_t) override {}
  void OnMapEnd() override {}
  void OnSequenceEnd() override {}
  void OnDocumentEnd() override {}

  YAML::Mark mark;
};

// YAML::Load ignores what follows the first document, and YAML::LoadAll never ends on a stray comma.
std::optional<Fault> find_second_document(const std::string& yaml) {
  std::istringstream input(yaml);
  YAML::Parser parser(input);
  DocumentStart start;
  if (!parser.HandleNextDocument(start) || !parser.HandleNextDocument(start)) return std::nullopt;
  return Fault{start.mark, "this does not line up with the settings above, or starts a second YAML document"};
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

std::optional<Fault> read_map(const YAML::Node& map, const std::string& prefix, Settings& settings) {
  std::set<std::string> seen;
  for (const auto& entry : map) {
    const YAML::Mark mark = entry.first.Mark();
    const std::string key = prefix + entry.first.Scalar();
    if (!seen.insert(key).second) return Fault{mark, fmt::format("{} is set twice", model::quoted(key))};
    if (is_group(key) && (entry.second.IsMap() || entry.second.IsNull())) {
      if (auto fault = read_map(entry.second, key + ".", settings)) return fault;
      continue;
    }
    const auto text = text_of(entry.second, is_group(key));
    if (!text) return Fault{mark, fmt::format("{} takes one value", model::quoted(key))};
    const VoxTrigger trigger = settings.vox_trigger;
    if (const Status status = settings.set(key, *text); !status.ok())
      return Fault{mark, status.error().message};
    // A first save writes every key, so the default level in a file is no sign that the player chose it.
    if (model::equal_ignoring_case(key, "vox_threshold")) settings.vox_trigger = trigger;
  }
  return std::nullopt;
}

std::optional<Fault> read_document(const std::string& yaml, Settings& settings) {
  try {
    const YAML::Node root = YAML::Load(yaml);
    if (!root.IsMap() && !root.IsNull()) return Fault{root.Mark(), "expected lines of \"key: value\""};
    if (auto fault = find_second_document(yaml)) return fault;
    return read_map(root, "", settings);
  } catch (const YAML::Exception& error) {
    const bool bad_colon = error.msg == YAML::ErrorMsg::MAP_VALUE;
    return Fault{error.mark, bad_colon
                                 ? "check its indentation, and put quotes round a value that has \": \" in it"
                                 : "not valid YAML: " + model::printable(error.msg)};
  }
}

}  // namespace

Result<Settings> parse_settings(std::string_view yaml) {
  Settings settings;
  const std::string text = as_plain_lines(yaml);
  const auto fault = read_document(text, settings);
  if (!fault) return settings;
  const int line = std::max(fault->mark.line, 0);
  return find_typing_slip(text, line)
      .value_or(Error{ErrorCode::kInvalidArgument, fmt::format("line {}: {}", line + 1, fault->cause)});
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
