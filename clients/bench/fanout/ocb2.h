#pragma once

#include <openssl/evp.h>

#include <array>
#include <memory>
#include <optional>

#include "libs/model/basics.h"

namespace wilco::bench {

// Mumble's UDP encryption, OCB2-AES128, which OpenSSL does not have. Only for talking to the server that is
// being compared: the mode is broken.
class Ocb2 {
 public:
  static constexpr std::size_t kHeader = 4;

  Ocb2(Bytes key, Bytes own_nonce, Bytes peer_nonce);

  // In place: the plaintext follows kHeader spare bytes.
  void seal(MutableBytes packet);
  // In place. Packets must come in order.
  std::optional<Bytes> open(MutableBytes packet);

 private:
  using Block = std::array<std::uint8_t, 16>;
  using Cipher = std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)>;

  // Returns the tag.
  Block transform(const Block& nonce, MutableBytes data, bool sealing);

  Cipher encrypt_{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
  Cipher decrypt_{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
  Block own_nonce_{};
  Block peer_nonce_{};
};

}  // namespace wilco::bench
