#pragma once

#include <string>
#include <string_view>

#include "libs/model/result.h"

namespace wilco::model {

bool is_utf8(std::string_view text);

// Without what editors add at its ends: a byte order mark and white space.
std::string_view trimmed(std::string_view text);

// ASCII with no spaces or control characters, as an API key must be.
bool is_visible_ascii(std::string_view text);

// An id is 1 to 64 bytes of UTF-8 with no control character. `what` names it in the error.
Status validate_id(std::string_view what, std::string_view id);

// Free text: UTF-8 of at most `max_bytes`, with no NUL. Other control characters are kept, so show it
// through printable().
Status validate_text(std::string_view what, std::string_view text, std::size_t max_bytes);

// Safe for a terminal or a log line: control and direction characters become escapes such as \u001b.
std::string printable(std::string_view text);

// printable(), in double quotes, cut short if long: for error messages.
std::string quoted(std::string_view text);

bool equal_ignoring_case(std::string_view a, std::string_view b);

}  // namespace wilco::model
