#include "libs/crypto/aead.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>

#include "libs/crypto/check.h"
#include "libs/model/prefetch.h"

namespace wilco::crypto {
namespace {

std::array<OSSL_PARAM, 2> tag_parameter(const std::uint8_t* tag) {
  return {OSSL_PARAM_construct_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, const_cast<std::uint8_t*>(tag),
                                            kTagBytes),
          OSSL_PARAM_construct_end()};
}

}  // namespace

Aead::Aead(const Key& key) : context_(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free) {
  static const EVP_CIPHER* const cipher = EVP_CIPHER_fetch(nullptr, "AES-256-GCM", nullptr);
  check(context_ && EVP_CipherInit_ex2(context_.get(), cipher, key.data(), nullptr, 1, nullptr) == 1,
        "AES-GCM");
}

// OpenSSL keeps the key schedule apart from the context, but allocates it next, so it mostly lies just
// behind. Prefetching a wrong address does no harm.
void Aead::prefetch_key() const {
  constexpr std::size_t kContextAndSchedule = 1152;
  prefetch(context_.get(), kContextAndSchedule);
}

void Aead::begin(std::uint64_t nonce, Bytes associated, bool sealing) {
  std::array<std::uint8_t, 12> iv{};
  for (std::size_t i = 0; i < 8; ++i) iv[11 - i] = static_cast<std::uint8_t>(nonce >> 8 * i);
  check(EVP_CipherInit_ex2(context_.get(), nullptr, nullptr, iv.data(), sealing ? 1 : 0, nullptr) == 1,
        "AES-GCM");
  if (associated.empty()) return;
  int size = 0;
  check(EVP_CipherUpdate(context_.get(), nullptr, &size, associated.data(),
                         static_cast<int>(associated.size())) == 1,
        "AES-GCM");
}

void Aead::seal(std::uint64_t nonce, Bytes associated, Bytes plaintext, std::uint8_t* out) {
  begin(nonce, associated, true);
  int size = 0;
  std::uint8_t* const tag = out + plaintext.size();
  check(EVP_EncryptUpdate(context_.get(), out, &size, plaintext.data(), static_cast<int>(plaintext.size())) ==
                1 &&
            EVP_EncryptFinal_ex(context_.get(), tag, &size) == 1 &&
            EVP_CIPHER_CTX_get_params(context_.get(), tag_parameter(tag).data()) == 1,
        "AES-GCM");
}

bool Aead::open(std::uint64_t nonce, Bytes associated, Bytes sealed, std::uint8_t* out) {
  if (sealed.size() < kTagBytes) return false;
  const std::size_t length = sealed.size() - kTagBytes;
  begin(nonce, associated, false);
  int size = 0;
  return EVP_CIPHER_CTX_set_params(context_.get(), tag_parameter(sealed.data() + length).data()) == 1 &&
         EVP_DecryptUpdate(context_.get(), out, &size, sealed.data(), static_cast<int>(length)) == 1 &&
         EVP_DecryptFinal_ex(context_.get(), out + length, &size) == 1;
}

}  // namespace wilco::crypto
