// Tokens, addresses and text, as a player or an operator might give them.

#include <cstdlib>

#include "libs/crypto/base64.h"
#include "libs/model/text.h"
#include "libs/wire/codec.h"
#include "libs/wire/token.h"

using namespace wilco;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const Bytes input(data, size);
  // The second has a right checksum, to reach the fields behind it.
  const crypto::Digest checksum = crypto::sha256({input});
  const ByteVector checked = wire::encode(wire::Rest{input}, wire::Rest{Bytes(checksum).first(4)});
  for (const std::string& text : {std::string(as_text(input)), "wilco1." + crypto::to_base64url(checked)}) {
    const auto token = wire::parse_token(text);
    if (token.ok() && *wire::parse_token(wire::format_token(*token)) != *token) std::abort();
  }

  const auto address = model::parse_address(as_text(input));
  if (address.ok() && *model::parse_address(to_string(*address)) != *address) std::abort();

  const std::string shown = model::printable(as_text(input));
  if (!model::is_utf8(shown) || shown.find_first_of("\n\x1b") != std::string::npos) std::abort();
  (void)model::validate_id("id", as_text(input));
  return 0;
}
