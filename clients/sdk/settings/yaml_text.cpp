#include "clients/sdk/settings/yaml_text.h"

#include <fmt/format.h>
#include <utf8cpp/utf8.h>

#include <algorithm>

namespace wilco::sdk {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr auto kNowhere = std::string_view::npos;

// What will not convert is left to the parser.
std::string from_utf16(std::string_view text) {
  const std::size_t high = text.starts_with("\xFF") ? 1 : 0;
  std::u16string units;
  for (std::size_t i = 2; i + 1 < text.size(); i += 2)
    units += static_cast<char16_t>(static_cast<unsigned char>(text[i + high]) << 8 |
                                   static_cast<unsigned char>(text[i + 1 - high]));
  try {
    return !units.contains(u'\0') ? utf8::utf16to8(units) : std::string(text);
  } catch (const utf8::exception&) {
    return std::string(text);
  }
}

// Device names and ids may hold anything, so values are suspected only on the line that failed.
const char* slip_in(std::string_view line, bool failed_here) {
  line.remove_suffix(comment_of(line).size());
  const std::size_t first = line.find_first_not_of(" \t");
  if (first == kNowhere) return nullptr;
  const std::size_t colon = line.find(':');
  if (line.substr(0, first).find('\t') != kNowhere) return "it is indented with a tab; use spaces";
  if (const std::size_t at = line.find(kNoBreakSpace); at != kNowhere) {
    if (failed_here || at == first || (colon != kNowhere && at == colon + 1))
      return "it has a no-break space; type an ordinary space in its place";
  }
  const std::size_t key_end =
      line.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.- ", first);
  if (key_end == kNowhere || line.find(": ") != kNowhere || line.find(":\t") != kNowhere ||
      line.ends_with(':'))
    return nullptr;
  if (line[key_end] == ':') return "it needs a space after the colon";
  return line[key_end] == '=' ? "write \"key: value\", with a colon and not \"=\"" : nullptr;
}

}  // namespace

std::string as_plain_lines(std::string_view text) {
  const bool utf16 = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  std::string mended = utf16 ? from_utf16(text) : std::string(text);
  if (mended.find('\n') == kNowhere) std::ranges::replace(mended, '\r', '\n');
  return mended;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    lines.push_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
  }
  return lines;
}

std::string_view comment_of(std::string_view line) {
  char quote = 0;
  std::size_t content_end = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote == 0 && (c == ' ' || c == '\t')) continue;
    if (quote == 0 && c == '#' && (i == 0 || i > content_end)) return line.substr(content_end);
    const bool starts_value =
        content_end == 0 || std::string_view(":,[{'").find(line[content_end - 1]) != kNowhere;
    if (quote == '"' && c == '\\') {
      ++i;
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'') && starts_value) {
      quote = c;
    }
    content_end = i + 1;
  }
  return {};
}

std::optional<Error> find_typing_slip(std::string_view text, std::size_t line) {
  const std::vector<std::string_view> lines = split_lines(text);
  // The parser may stop a line early, at the key whose value the slip ran into, or some lines late.
  for (std::size_t i = 0; i < std::min(lines.size(), line + 2); ++i) {
    if (const char* slip = slip_in(lines[i], i == line))
      return Error{ErrorCode::kInvalidArgument, fmt::format("line {}: {}", i + 1, slip)};
  }
  return std::nullopt;
}

}  // namespace wilco::sdk
