#include "services/control/app/certificates.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "libs/crypto/base64.h"
#include "libs/crypto/check.h"
#include "libs/crypto/hash.h"
#include "libs/crypto/random.h"

namespace wilco::control {
namespace {

using crypto::check;

template <typename T, auto Free>
using Owned = std::unique_ptr<T, decltype([](T* pointer) { Free(pointer); })>;
using Bio = Owned<BIO, BIO_free>;
using PrivateKey = Owned<EVP_PKEY, EVP_PKEY_free>;
using Certificate = Owned<X509, X509_free>;

constexpr std::chrono::days kCaLifetime{30 * 365};

Bio reading(const std::string& pem) { return Bio(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size()))); }

Certificate read_certificate(const std::string& pem) {
  return Certificate(PEM_read_bio_X509(reading(pem).get(), nullptr, nullptr, nullptr));
}

PrivateKey read_private_key(const std::string& pem) {
  char no_passphrase = '\0';  // Without one, OpenSSL would ask on the terminal.
  return PrivateKey(PEM_read_bio_PrivateKey(reading(pem).get(), nullptr, nullptr, &no_passphrase));
}

std::string written(const auto& write) {
  const Bio bio(BIO_new(BIO_s_mem()));
  check(write(bio.get()) == 1, "writing PEM");
  char* data = nullptr;
  const long size = BIO_get_mem_data(bio.get(), &data);
  return {data, static_cast<std::size_t>(size)};
}

std::string to_pem(X509* certificate) {
  return written([&](BIO* bio) { return PEM_write_bio_X509(bio, certificate); });
}

std::string to_pem(EVP_PKEY* key) {
  return written(
      [&](BIO* bio) { return PEM_write_bio_PrivateKey(bio, key, nullptr, nullptr, 0, nullptr, nullptr); });
}

PrivateKey new_private_key() {
  PrivateKey key(EVP_EC_gen("P-256"));
  check(key != nullptr, "making a key");
  return key;
}

Certificate new_certificate(const std::string& common_name, EVP_PKEY* key, std::chrono::days lifetime) {
  Certificate certificate(X509_new());
  X509* const x509 = certificate.get();
  check(x509 != nullptr && X509_set_version(x509, X509_VERSION_3) == 1 && X509_set_pubkey(x509, key) == 1 &&
            ASN1_INTEGER_set_uint64(X509_get_serialNumber(x509),
                                    crypto::system_random().next<std::uint64_t>()) == 1 &&
            X509_NAME_add_entry_by_NID(X509_get_subject_name(x509), NID_commonName, MBSTRING_ASC,
                                       as_bytes(common_name).data(), -1, -1, 0) == 1,
        "making a certificate");
  // From a day ago, for callers whose clocks are behind.
  X509_time_adj_ex(X509_getm_notBefore(x509), -1, 0, nullptr);
  X509_time_adj_ex(X509_getm_notAfter(x509), static_cast<int>(lifetime.count()), 0, nullptr);
  return certificate;
}

void sign(X509* certificate, X509* issuer, EVP_PKEY* issuer_key, std::map<int, std::string> extensions) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  extensions.emplace(NID_subject_key_identifier, "hash");
  for (const auto& [id, value] : extensions) {
    const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
        X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()));
    check(extension != nullptr && X509_add_ext(certificate, extension.get(), -1) == 1, "adding an extension");
  }
  check(X509_set_issuer_name(certificate, X509_get_subject_name(issuer)) == 1 &&
            X509_sign(certificate, issuer_key, EVP_sha256()) > 0,
        "signing a certificate");
}

std::chrono::sys_seconds time_of(const ASN1_TIME* time) {
  std::tm parts{};
  ASN1_TIME_to_tm(time, &parts);
  return std::chrono::sys_seconds(std::chrono::seconds(timegm(&parts)));
}

// Of a file that is still being written, the last may be cut short.
bool are_all_certificates_whole(const std::string& chain) {
  const Bio bio = reading(chain);
  ERR_clear_error();
  while (Certificate(PEM_read_bio_X509(bio.get(), nullptr, nullptr, nullptr))) {
  }
  return ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
}

}  // namespace

Identity make_identity() {
  const PrivateKey key = new_private_key();
  const std::string tag = crypto::to_base64url(crypto::system_random().next<std::array<std::uint8_t, 6>>());
  const Certificate ca = new_certificate("Wilco CA " + tag, key.get(), kCaLifetime);
  sign(ca.get(), ca.get(), key.get(),
       {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"}, {NID_key_usage, "critical,keyCertSign"}});
  return {to_pem(ca.get()), to_pem(key.get()),
          crypto::to_base64url(crypto::system_random().next<crypto::Key>())};
}

KeyPair issue_certificate(const Identity& identity, const std::set<std::string>& names) {
  std::string alternatives;
  for (const std::string& name : names) {
    const Owned<ASN1_OCTET_STRING, ASN1_OCTET_STRING_free> address(a2i_IPADDRESS(name.c_str()));
    alternatives.append(alternatives.empty() ? "" : ",").append(address ? "IP:" : "DNS:").append(name);
  }
  const Certificate ca = read_certificate(identity.ca_certificate);
  const PrivateKey ca_key = read_private_key(identity.ca_key);
  check(ca && ca_key, "reading the stored CA");
  const PrivateKey key = new_private_key();
  const Certificate certificate = new_certificate("wilco-control", key.get(), kCertificateLifetime);
  sign(certificate.get(), ca.get(), ca_key.get(),
       {{NID_basic_constraints, "critical,CA:FALSE"},
        {NID_key_usage, "critical,digitalSignature"},
        {NID_ext_key_usage, "serverAuth"},
        {NID_authority_key_identifier, "keyid"},
        {NID_subject_alt_name, alternatives}});
  return or_throw(key_pair_from(to_pem(certificate.get()), to_pem(key.get())));
}

Result<KeyPair> key_pair_from(std::string chain, std::string key) {
  const Certificate x509 = read_certificate(chain);
  const PrivateKey private_key = read_private_key(key);
  if (!x509 || !are_all_certificates_whole(chain))
    return invalid_argument("--tls-cert is not a certificate in PEM form");
  if (!private_key) return invalid_argument("--tls-key is not an unencrypted private key in PEM form");
  if (X509_check_private_key(x509.get(), private_key.get()) != 1) {
    return invalid_argument("--tls-key is not the key of --tls-cert");
  }
  ERR_clear_error();
  const Owned<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_server_method()));
  if (!context || SSL_CTX_use_certificate(context.get(), x509.get()) != 1) {
    const char* const reason = ERR_reason_error_string(ERR_peek_last_error());
    return invalid_argument(
        fmt::format("TLS refuses --tls-cert: {}", reason != nullptr ? reason : "no reason given"));
  }
  return KeyPair{std::move(chain), std::move(key), time_of(X509_get0_notBefore(x509.get())),
                 time_of(X509_get0_notAfter(x509.get()))};
}

}  // namespace wilco::control
