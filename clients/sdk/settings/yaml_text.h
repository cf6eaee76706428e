#pragma once

// A settings file as its owner sees it: lines and comments, which the YAML parser does not keep.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wilco/settings.h"

namespace wilco::sdk {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// In UTF-8, so that it can be edited as bytes, and with no lines that end in CR alone: the parser would take
// those for one line, and perhaps for one comment.
std::string as_plain_lines(std::string_view text);

// Without their endings, or a byte order mark.
std::vector<std::string_view> split_lines(std::string_view text);

// The comment that ends a line, with the spaces before it; else empty.
std::string_view comment_of(std::string_view line);

// For text that failed to load at `line` (from 0): a likely cause that is hard to see in an editor.
std::optional<Error> find_typing_slip(std::string_view text, std::size_t line);

// `original`, which loads as `old`, changed as little as will make it load as `settings`.
std::string revise_settings(std::string_view original, const Settings& old, const Settings& settings);

}  // namespace wilco::sdk
