#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "clients/sdk/settings/yaml_text.h"
#include "wilco/settings_file.h"

namespace wilco::sdk {
namespace {

using Values = std::map<std::string, std::string>;

Values values_of(const Settings& settings) {
  Values values;
  for (auto& [key, value] : settings.entries()) values[key] = std::move(value);
  return values;
}

// As Settings::entries() spells it. Only ids keep their letter case.
std::string usual_spelling(std::string key) {
  const auto lower = [&](std::size_t end) {
    for (std::size_t i = 0; i < std::min(end, key.size()); ++i)
      key[i] = static_cast<char>(std::tolower(static_cast<unsigned char>(key[i])));
  };
  lower(key.find('.'));
  if (key.starts_with("layers.")) lower(key.size());
  return key;
}

std::string pair_of(const std::string& key, const std::string& value) {
  YAML::Emitter out;
  out << YAML::BeginMap << key << value << YAML::EndMap;
  return out.c_str();
}

std::string indent_of(std::string_view line) {
  return std::string(line.substr(0, line.find_first_not_of(' ')));
}

bool is_block(const YAML::Node& node) { return node.IsMap() && node.Style() == YAML::EmitterStyle::Block; }

// Rewrites the lines of the settings that differ, and adds those that have none.
class Reviser {
 public:
  Reviser(std::string_view text, const Settings& old, const Settings& settings)
      : lines_(split_lines(text)),
        ending_(text.contains("\r\n") ? "\r\n" : "\n"),
        wanted_(values_of(settings)) {
    const Values had = values_of(old);
    for (const auto& [key, value] : had) {
      if (!wanted_.contains(key)) changed_.insert(key);
    }
    for (const auto& [key, value] : wanted_) {
      if (const auto found = had.find(key); found == had.end() || found->second != value)
        changed_.insert(key);
    }
    unwritten_ = changed_;
    for (const std::string_view line : lines_) out_.push_back(std::string(line) + ending_);
  }

  std::string revise(const YAML::Node& root) {
    each_entry(root, lines_.size(), [&](const YAML::Node& key, const YAML::Node& value, Lines lines) {
      const std::string name = usual_spelling(key.Scalar());
      if (is_block(value)) {
        revise_block(name + ".", value, lines.end);
      } else if (any_with_prefix(changed_, name + ".")) {
        // A list or a mapping on one line becomes a block.
        const std::string indent = indent_of(lines_.at(lines.first)) + "  ";
        replace(lines, key.Scalar() + ":");
        for (const auto& [member, unused] : wanted_) {
          if (member.starts_with(name + ".")) unwritten_.insert(member);
        }
        out_.at(lines.first) += take_members(name + ".", indent);
      } else {
        revise_value(name, key, lines);
      }
    });
    std::string text;
    for (const std::string& line : out_) text += line;
    return text + take_the_rest();
  }

 private:
  struct Lines {
    std::size_t first;
    std::size_t end;
  };

  static bool any_with_prefix(const std::set<std::string>& keys, const std::string& prefix) {
    const auto found = keys.lower_bound(prefix);
    return found != keys.end() && found->starts_with(prefix);
  }

  static void each_entry(const YAML::Node& map, std::size_t end, auto visit) {
    const auto line_of = [](const auto& entry) { return static_cast<std::size_t>(entry->first.Mark().line); };
    for (auto entry = map.begin(); entry != map.end(); ++entry) {
      const auto next = std::next(entry);
      visit(entry->first, entry->second, Lines{line_of(entry), next == map.end() ? end : line_of(next)});
    }
  }

  void revise_block(const std::string& prefix, const YAML::Node& block, std::size_t end) {
    std::size_t last = 0;
    each_entry(block, end, [&](const YAML::Node& key, const YAML::Node& /*value*/, Lines lines) {
      revise_value(usual_spelling(prefix + key.Scalar()), key, lines);
      last = lines.first;
    });
    out_.at(last) += take_members(prefix, indent_of(lines_.at(last)));
  }

  void revise_value(const std::string& name, const YAML::Node& key, Lines lines) {
    if (!changed_.contains(name)) return;
    unwritten_.erase(name);
    const auto value = wanted_.find(name);
    replace(lines, value != wanted_.end() ? pair_of(key.Scalar(), value->second) : "");
  }

  // Comments and blank lines stay.
  void replace(Lines lines, const std::string& content) {
    for (std::size_t i = lines.first; i < lines.end; ++i) {
      const std::string_view line = lines_.at(i);
      const std::string comment(comment_of(line));
      if (i == lines.first && !content.empty()) {
        out_[i] = indent_of(line).append(content).append(comment).append(ending_);
      } else if (line.find_first_not_of(" \t") != std::string_view::npos) {
        out_[i] = comment.empty() ? "" : comment + ending_;
      }
    }
  }

  std::string take_members(const std::string& prefix, const std::string& indent) {
    std::string text;
    for (auto key = unwritten_.lower_bound(prefix); key != unwritten_.end() && key->starts_with(prefix);) {
      if (const auto value = wanted_.find(*key); value != wanted_.end())
        text += indent + pair_of(key->substr(prefix.size()), value->second) + ending_;
      key = unwritten_.erase(key);
    }
    return text;
  }

  std::string take_the_rest() {
    std::string text;
    while (!unwritten_.empty()) {
      const std::string key = *unwritten_.begin();
      if (const std::size_t dot = key.find('.'); dot != std::string::npos) {
        text += key.substr(0, dot) + ":" + ending_ + take_members(key.substr(0, dot + 1), "  ");
      } else {
        text += pair_of(key, wanted_.at(key)) + ending_;
        unwritten_.erase(key);
      }
    }
    return text;
  }

  std::vector<std::string_view> lines_;
  std::string ending_;
  Values wanted_;
  std::set<std::string> changed_;
  std::set<std::string> unwritten_;
  std::vector<std::string> out_;  // By line of the old text.
};

std::string under_its_comments(std::string_view text, const Settings& settings) {
  std::string comments;
  for (const std::string_view line : split_lines(text)) {
    if (const std::string_view comment = comment_of(line); !comment.empty())
      comments.append(comment.substr(comment.find('#'))).append("\n");
  }
  return comments + format_settings(settings);
}

}  // namespace

std::string revise_settings(std::string_view original, const Settings& old, const Settings& settings) {
  if (old == settings) return std::string(original);
  const std::string text = as_plain_lines(original);
  const auto is_right = [&](const std::string& revised) {
    const auto loaded = parse_settings(revised);
    return loaded.ok() && *loaded == settings;
  };
  // UTF-32, which the parser takes, has no lines that can be edited as bytes.
  if (text.contains('\0')) return format_settings(settings);
  if (const YAML::Node root = YAML::Load(text); root.IsNull() || is_block(root)) {
    std::string revised(text.starts_with(kByteOrderMark) ? kByteOrderMark : "");
    revised += Reviser(text, old, settings).revise(root);
    if (is_right(revised)) return revised;
  }
  // Anchors, or the whole file in braces.
  const std::string afresh = under_its_comments(text, settings);
  return is_right(afresh) ? afresh : format_settings(settings);
}

}  // namespace wilco::sdk
