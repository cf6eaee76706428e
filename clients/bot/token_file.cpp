#include "clients/bot/token_file.h"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <iostream>

#include "libs/model/paths.h"
#include "libs/model/text.h"

namespace wilco::bot {

Result<std::string> read_token_file(const std::string& path) {
  constexpr std::size_t kMostBytes = 64 * 1024;
  std::ifstream file;
  if (path != "-") file.open(model::path_from_utf8(path), std::ios::binary);
  std::istream& in = path == "-" ? std::cin : file;
  std::string token(kMostBytes, '\0');
  in.read(token.data(), std::ssize(token));
  if (in.good()) return invalid_argument(model::printable(path) + " is too large to be a token");
  if (!in.eof()) {
    const std::string cause = std::generic_category().message(errno);
    return invalid_argument(fmt::format("cannot read the token file {}: {}", model::printable(path), cause));
  }
  token.resize(in.gcount());
  // Windows PowerShell's > writes UTF-16, and a token is ASCII.
  if (token.starts_with("\xFF\xFE")) std::erase(token.erase(0, 2), '\0');
  return token;
}

}  // namespace wilco::bot
