#include "libs/crypto/x25519.h"

#include <openssl/err.h>
#include <openssl/evp.h>

#include "libs/crypto/check.h"

namespace wilco::crypto {

X25519Pair::X25519Pair(Random& random) : key_(nullptr, EVP_PKEY_free) {
  Key secret = random.next<Key>();
  key_.reset(EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, nullptr, secret.data(), secret.size()));
  OPENSSL_cleanse(secret.data(), secret.size());
  std::size_t size = public_key_.size();
  check(key_ && EVP_PKEY_get_raw_public_key(key_.get(), public_key_.data(), &size) == 1, "X25519");
}

std::optional<Key> X25519Pair::agree(const Key& their_public_key) const {
  const decltype(key_) theirs(
      EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, nullptr, their_public_key.data(), their_public_key.size()),
      EVP_PKEY_free);
  const std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)> context(
      EVP_PKEY_CTX_new(key_.get(), nullptr), EVP_PKEY_CTX_free);
  check(theirs && context && EVP_PKEY_derive_init(context.get()) == 1, "X25519");
  Key shared;
  std::size_t size = shared.size();
  if (EVP_PKEY_derive_set_peer(context.get(), theirs.get()) != 1 ||
      EVP_PKEY_derive(context.get(), shared.data(), &size) != 1) {
    ERR_clear_error();
    return std::nullopt;
  }
  return shared;
}

}  // namespace wilco::crypto
