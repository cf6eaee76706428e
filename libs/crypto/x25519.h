#pragma once

#include <memory>
#include <optional>

#include "libs/crypto/hash.h"
#include "libs/crypto/random.h"

struct evp_pkey_st;

namespace wilco::crypto {

class X25519Pair {
 public:
  explicit X25519Pair(Random& random);

  const Key& public_key() const { return public_key_; }
  // Empty for a point of low order.
  std::optional<Key> agree(const Key& their_public_key) const;

 private:
  std::unique_ptr<evp_pkey_st, void (*)(evp_pkey_st*)> key_;
  Key public_key_{};
};

}  // namespace wilco::crypto
