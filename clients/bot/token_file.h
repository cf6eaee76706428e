#pragma once

#include <string>

#include "libs/model/result.h"

namespace wilco::bot {

// The text of a token's file, for Client::join(). The path is UTF-8, and "-" is standard input.
Result<std::string> read_token_file(const std::string& path);

}  // namespace wilco::bot
