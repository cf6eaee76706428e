#include "libs/wire/token.h"

#include <cctype>

#include "libs/crypto/base64.h"
#include "libs/model/limits.h"
#include "libs/model/text.h"
#include "libs/wire/codec.h"

namespace wilco::wire {
namespace {

constexpr std::string_view kTokenPrefix = "wilco1.";
constexpr std::size_t kChecksumBytes = 4;
constexpr std::size_t kMaxTokenText = 8192;

}  // namespace

crypto::Key derive_psk(const model::ClusterSecret& secret, std::string_view room,
                       const model::SessionId& session) {
  std::array<std::uint8_t, 4> id;
  Writer{id}(secret.id);
  return crypto::hmac_sha256(secret.key, {as_bytes("wilco psk"), id, session.bytes, as_bytes(room)});
}

Token make_token(const model::ClusterSecret& secret, std::string room, const model::SessionId& session,
                 model::Revision issued, std::vector<model::Address> relays) {
  const crypto::Key psk = derive_psk(secret, room, session);
  relays.resize(std::min(relays.size(), kMaxTokenAddresses));
  return {std::move(room), session, secret.id, issued, psk, std::move(relays)};
}

std::string format_token(const Token& token) {
  ByteVector bytes = encode(token);
  const crypto::Digest checksum = crypto::sha256({bytes});
  bytes.insert(bytes.end(), checksum.begin(), checksum.begin() + kChecksumBytes);
  return std::string(kTokenPrefix) + crypto::to_base64url(bytes);
}

Result<Token> parse_token(std::string_view text) {
  if (text.size() > kMaxTokenText)
    return invalid_argument("the token is damaged: it is over 8192 bytes long");
  std::string compact(model::trimmed(text));
  // A token is ASCII, so without these bytes a file in UTF-16, as PowerShell writes, reads the same.
  std::erase_if(compact, [](unsigned char c) { return std::isspace(c) != 0 || c == 0 || c >= 0xfe; });
  if (compact.empty()) return invalid_argument("the token is empty");
  if (!compact.starts_with(kTokenPrefix)) {
    return invalid_argument("the token is damaged: it does not start with \"wilco1.\"");
  }

  const auto bytes = crypto::from_base64url(std::string_view(compact).substr(kTokenPrefix.size()));
  const Error damaged =
      invalid_argument("the token is damaged: its checksum does not match; copy all of it again");
  if (!bytes || bytes->size() < kChecksumBytes) return damaged;
  const Bytes body = Bytes(*bytes).first(bytes->size() - kChecksumBytes);
  const crypto::Digest checksum = crypto::sha256({body});
  if (!std::ranges::equal(Bytes(checksum).first(kChecksumBytes), Bytes(*bytes).last(kChecksumBytes)))
    return damaged;

  auto token = decode<Token>(body);
  if (!token || token->room.size() > model::kMaxIdBytes || token->relays.empty() ||
      token->relays.size() > kMaxTokenAddresses) {
    return invalid_argument("the token is damaged: its fields are malformed");
  }
  return *std::move(token);
}

}  // namespace wilco::wire
