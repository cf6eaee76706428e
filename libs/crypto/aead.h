#pragma once

#include <memory>

#include "libs/crypto/hash.h"

struct evp_cipher_ctx_st;

namespace wilco::crypto {

inline constexpr std::size_t kTagBytes = 16;

// AES-256-GCM with Noise's nonce: four zero bytes and a big-endian counter. It keeps its key schedule, so
// sealing and opening do not allocate.
class Aead {
 public:
  explicit Aead(const Key& key);

  // `out` holds plaintext.size() + kTagBytes. It may begin where `plaintext` does.
  void seal(std::uint64_t nonce, Bytes associated, Bytes plaintext, std::uint8_t* out);
  // `out` holds sealed.size() - kTagBytes. After a failure its contents mean nothing.
  [[nodiscard]] bool open(std::uint64_t nonce, Bytes associated, Bytes sealed, std::uint8_t* out);

  // A hint, for one who seals with thousands of keys in turn.
  void prefetch_key() const;

 private:
  void begin(std::uint64_t nonce, Bytes associated, bool sealing);

  std::unique_ptr<evp_cipher_ctx_st, void (*)(evp_cipher_ctx_st*)> context_;
};

}  // namespace wilco::crypto
