#pragma once

#include <iostream>

#include "clients/radio/plain_text.h"

namespace wilco::radio {

// One line on standard error. Never give it a token.
inline void log(std::string_view topic, std::string_view text) {
  std::cerr << std::string(topic) + ": " + plain_text(text) + "\n";
}

}  // namespace wilco::radio
