#include "libs/model/text.h"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <cctype>

#include "libs/model/limits.h"

namespace wilco::model {
namespace {

bool is_control(char32_t c) {
  const bool separates_or_redirects = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
  return c < 0x20 || (c >= 0x7f && c <= 0x9f) || separates_or_redirects;
}

}  // namespace

bool is_utf8(std::string_view text) { return utf8::is_valid(text.begin(), text.end()); }

Status validate_text(std::string_view what, std::string_view text, std::size_t max_bytes) {
  if (text.size() > max_bytes) {
    return invalid_argument(
        fmt::format("{} is {} bytes long; the limit is {}", what, text.size(), max_bytes));
  }
  if (!is_utf8(text)) return invalid_argument(fmt::format("{} is not valid UTF-8", what));
  if (text.contains('\0')) {
    return invalid_argument(fmt::format("{} contains a NUL character", what));
  }
  return {};
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  constexpr std::string_view kSpace = " \t\r\n";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

bool is_visible_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; });
}

Status validate_id(std::string_view what, std::string_view id) {
  if (id.empty()) return invalid_argument(fmt::format("{} is required", what));
  WILCO_TRY(validate_text(what, id, kMaxIdBytes));
  if (std::ranges::any_of(utf8::utf8to32(id), is_control)) {
    return invalid_argument(fmt::format("{} {} contains a control character", what, quoted(id)));
  }
  return {};
}

std::string printable(std::string_view text) {
  std::string shown;
  // utf8cpp throws on a sequence cut short at the very end; the padding makes it an ordinary bad one.
  std::u32string characters = utf8::utf8to32(utf8::replace_invalid(std::string(text) + "   "));
  characters.erase(characters.size() - 3);
  for (const char32_t c : characters) {
    if (is_control(c)) {
      shown += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(c));
    } else {
      utf8::append(c, shown);
    }
  }
  return shown;
}

std::string quoted(std::string_view text) {
  return fmt::format("\"{}{}\"", printable(text.substr(0, kMaxNameBytes)),
                     text.size() > kMaxNameBytes ? "..." : "");
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(
      a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

}  // namespace wilco::model
