#include "libs/crypto/hash.h"

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <memory>

#include "libs/crypto/check.h"

namespace wilco::crypto {
namespace {

using MacContext = std::unique_ptr<EVP_MAC_CTX, decltype(&EVP_MAC_CTX_free)>;

MacContext make_hmac_context() {
  const std::unique_ptr<EVP_MAC, decltype(&EVP_MAC_free)> mac(EVP_MAC_fetch(nullptr, "HMAC", nullptr),
                                                              EVP_MAC_free);
  check(mac != nullptr, "EVP_MAC_fetch");
  MacContext context(EVP_MAC_CTX_new(mac.get()), EVP_MAC_CTX_free);
  char digest[] = "SHA256";
  const OSSL_PARAM params[] = {OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest, 0),
                               OSSL_PARAM_construct_end()};
  check(context && EVP_MAC_CTX_set_params(context.get(), params) == 1, "EVP_MAC_CTX_set_params");
  return context;
}

}  // namespace

Digest sha256(std::initializer_list<Bytes> parts) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  check(context && EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr) == 1, "EVP_DigestInit_ex");
  for (const Bytes part : parts)
    check(EVP_DigestUpdate(context.get(), part.data(), part.size()) == 1, "SHA-256");
  Digest digest;
  check(EVP_DigestFinal_ex(context.get(), digest.data(), nullptr) == 1, "EVP_DigestFinal_ex");
  return digest;
}

Digest hmac_sha256(Bytes key, std::initializer_list<Bytes> parts) {
#ifdef __MINGW32__
  // mingw-w64 frees a thread's storage before it runs the destructors there.
  const MacContext context = make_hmac_context();
#else
  // Kept, since looking the algorithm up costs more than the hashing, and every junk hello pays it.
  thread_local const MacContext context = make_hmac_context();
#endif
  check(!key.empty() && EVP_MAC_init(context.get(), key.data(), key.size(), nullptr) == 1, "EVP_MAC_init");
  for (const Bytes part : parts) check(EVP_MAC_update(context.get(), part.data(), part.size()) == 1, "HMAC");
  Digest digest;
  std::size_t size = 0;
  check(EVP_MAC_final(context.get(), digest.data(), &size, digest.size()) == 1, "EVP_MAC_final");
  return digest;
}

bool equal_in_constant_time(Bytes a, Bytes b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace wilco::crypto
