#include "libs/crypto/base64.h"

#include <openssl/evp.h>

#include <algorithm>

namespace wilco::crypto {

std::string to_base64url(Bytes bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), bytes.data(),
                  static_cast<int>(bytes.size()));
  text.resize((bytes.size() * 4 + 2) / 3);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

std::optional<ByteVector> from_base64url(std::string_view text) {
  std::string padded(text);
  std::ranges::replace(padded, '-', '+');
  std::ranges::replace(padded, '_', '/');
  padded.resize((text.size() + 3) / 4 * 4, '=');
  ByteVector bytes(padded.size() / 4 * 3);
  if (EVP_DecodeBlock(bytes.data(), as_bytes(padded).data(), static_cast<int>(padded.size())) < 0)
    return std::nullopt;
  bytes.resize(text.size() * 3 / 4);
  if (to_base64url(bytes) != text) return std::nullopt;
  return bytes;
}

}  // namespace wilco::crypto
