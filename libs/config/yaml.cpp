#include "libs/config/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>
#include <unordered_set>

#include "libs/config/files.h"
#include "libs/model/limits.h"
#include "libs/model/text.h"

namespace wilco::config {
namespace {

constexpr int kMaxDepth = 32;

std::string normal_key(std::string key) {
  for (char& c : key) c = c == '-' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return key;
}

// Copies yaml-cpp's graph, in which an alias is a shared node, into a tree of bounded size.
class Expander {
 public:
  Status expand(const YAML::Node& node, Yaml& out, int depth) {
    if (depth > kMaxDepth) return out.error("values are nested more than 32 deep");
    size_ += 1 + out.key.size() + (node.IsScalar() ? node.Scalar().size() : 0);
    if (size_ > model::kMaxConfigFileBytes)
      return out.error("aliases expand the file past the limit of 1 MiB");
    if (node.IsMap()) return expand_mapping(node, out, depth);
    if (node.IsScalar()) {
      out.kind = Yaml::Kind::kScalar;
      out.scalar = node.Scalar();
    } else if (node.IsSequence()) {
      out.kind = Yaml::Kind::kList;
      for (const YAML::Node& item : node) {
        out.children.push_back({.file = out.file, .line = item.Mark().line + 1});
        WILCO_TRY(expand(item, out.children.back(), depth + 1));
      }
    }
    return {};
  }

 private:
  Status expand_mapping(const YAML::Node& node, Yaml& out, int depth) {
    out.kind = Yaml::Kind::kMapping;
    std::unordered_set<std::string> keys;
    std::vector<Yaml> merged;
    for (const auto& entry : node) {
      Yaml child{
          .key = normal_key(entry.first.Scalar()), .file = out.file, .line = entry.first.Mark().line + 1};
      if (!keys.insert(child.key).second) return child.error("duplicate key " + model::quoted(child.key));
      WILCO_TRY(expand(entry.second, child, depth + 1));
      if (child.key != "<<") {
        out.children.push_back(std::move(child));
      } else if (child.kind == Yaml::Kind::kList) {
        merged = std::move(child.children);
      } else {
        merged.push_back(std::move(child));
      }
    }
    for (Yaml& source : merged) {
      if (source.kind != Yaml::Kind::kMapping) return source.error("<< must name a mapping");
      for (Yaml& child : source.children) {
        if (keys.insert(child.key).second) out.children.push_back(std::move(child));
      }
    }
    return {};
  }

  std::size_t size_ = 0;
};

struct ScalarCounter final : YAML::EventHandler {
  using Mark = YAML::Mark;
  using Style = YAML::EmitterStyle::value;

  void OnScalar(const Mark&, const std::string&, YAML::anchor_t, const std::string&) override { ++count; }
  void OnDocumentStart(const Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const Mark&, YAML::anchor_t) override {}
  void OnAlias(const Mark&, YAML::anchor_t) override {}
  void OnSequenceStart(const Mark&, const std::string&, YAML::anchor_t, Style) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const Mark&, const std::string&, YAML::anchor_t, Style) override {}
  void OnMapEnd() override {}

  std::size_t count = 0;
};

// Characters that look right in an editor, and that YAML does not take for what they look like.
const char* unseen_culprit(std::string_view text) {
  const auto has = [&](std::string_view part) { return text.contains(part); };
  if (has("\n\t")) return " (indent with spaces, not tabs)";
  if (has("\xC2\xA0")) return " (the file has a no-break space)";
  if (has("\r") && !has("\n")) return " (lines must end in LF or CRLF, not CR alone)";
  return "";
}

// Not YAML::LoadAll, which never ends on some malformed input.
bool has_second_document(const std::string& text) {
  constexpr int kDocumentsRead = 8;
  std::istringstream input(text);
  YAML::Parser parser(input);
  ScalarCounter scalars;
  parser.HandleNextDocument(scalars);
  scalars.count = 0;
  for (int i = 0; i < kDocumentsRead; ++i) parser.HandleNextDocument(scalars);
  return scalars.count > 0;
}

}  // namespace

const Yaml* Yaml::find(std::string_view child_key) const {
  const auto found = std::ranges::find(children, child_key, &Yaml::key);
  return found == children.end() ? nullptr : &*found;
}

Error Yaml::error(std::string_view cause) const {
  return invalid_argument(model::printable(fmt::format("{}:{}: {}", *file, line, cause)));
}

Error Yaml::unknown_key(const std::vector<std::string>& known) const {
  return error(fmt::format("unknown key {}; the keys are {}", model::quoted(key), fmt::join(known, ", ")));
}

Result<std::string> Yaml::text() const {
  if (kind == Kind::kScalar) return scalar;
  return error(fmt::format("{} needs a single value", key.empty() ? "each item" : key));
}

Result<double> Yaml::number() const {
  WILCO_TRY(text());
  double value = 0;
  const char* const end = scalar.data() + scalar.size();
  const auto parsed = std::from_chars(scalar.data() + (scalar.starts_with('+') ? 1 : 0), end, value);
  if (parsed.ec == std::errc{} && parsed.ptr == end && std::isfinite(value)) return value;
  return error(fmt::format("{} must be a number such as 1500 or 0.5, not {}", key, model::quoted(scalar)));
}

Result<bool> Yaml::boolean() const {
  WILCO_TRY(text());
  bool value = false;
  if (YAML::convert<bool>::decode(YAML::Node(normal_key(scalar)), value)) return value;
  return error(fmt::format("{} must be true or false, not {}", key, model::quoted(scalar)));
}

Result<std::vector<std::string>> Yaml::texts() const {
  if (kind == Kind::kScalar) return std::vector{scalar};
  if (kind == Kind::kMapping) return error(key + " must be a list");
  std::vector<std::string> items;
  for (const Yaml& child : children) {
    WILCO_TRY(child.text());
    items.push_back(child.scalar);
  }
  return items;
}

Result<Yaml> parse_yaml(const std::string& text, const std::string& file_name) {
  Yaml root{.file = std::make_shared<const std::string>(file_name)};
  try {
    WILCO_TRY(Expander().expand(YAML::Load(text), root, 0));
    if (has_second_document(text)) return root.error("the file holds more than one YAML document");
  } catch (const YAML::Exception& exception) {
    root.line = std::max(exception.mark.line + 1, 1);
    return root.error("not valid YAML: " + exception.msg + unseen_culprit(text));
  }
  return root;
}

Result<Yaml> load_yaml(const std::filesystem::path& path) {
  const auto text = read_small_file(path);
  WILCO_TRY(text);
  return parse_yaml(*text, path.string());
}

}  // namespace wilco::config
