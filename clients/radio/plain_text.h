#pragma once

#include <string>
#include <string_view>

namespace wilco::radio {

// Anyone's text as one line of valid UTF-8 that can steer neither a terminal nor a layout.
std::string plain_text(std::string_view text);

// The SDK's messages begin in lower case, to fit into a sentence.
std::string capitalised(std::string text);

}  // namespace wilco::radio
