#include "services/control/app/trust.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include "libs/config/credentials.h"
#include "libs/config/files.h"
#include "libs/crypto/hash.h"
#include "services/control/app/certificates.h"
#include "services/control/core/keys.h"

namespace wilco::control {
namespace {

std::string this_host() {
  std::array<char, model::kMaxHostBytes + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return model::parse_address(std::string(name.data()) + ":1").ok() ? name.data() : "localhost";
}

}  // namespace

Result<Trust> Trust::prepare(const Settings& settings, Identity identity) {
  Trust trust(settings, std::move(identity));
  if (!trust.uses_own_certificate()) {
    trust.ca_ = trust.identity_.ca_certificate;
    WILCO_TRY(trust.renew_certificate());
    return trust;
  }
  const auto certificate = config::read_small_file(settings.tls_certificate);
  const auto key = config::read_small_file(settings.tls_key);
  const auto ca = settings.tls_ca.empty() ? std::string() : config::read_small_file(settings.tls_ca);
  for (const auto* file : {&certificate, &key, &ca}) WILCO_TRY(*file);
  WILCO_TRY(check_key_pair(*certificate, *key));
  trust.ca_ = *ca;
  std::erase(trust.ca_, '\r');
  return trust;
}

// One file holds both, so that they change together.
std::string Trust::certificate_file() const {
  return uses_own_certificate() ? settings_->tls_certificate : (settings_->state_dir / "server.pem").string();
}

std::string Trust::key_file() const {
  return uses_own_certificate() ? settings_->tls_key : certificate_file();
}

Result<WallTime> Trust::renew_certificate() const {
  if (uses_own_certificate()) {
    return Error{ErrorCode::kFailedPrecondition,
                 "control uses your own certificate; replace its files to rotate it"};
  }
  std::set<std::string> names{"localhost", "127.0.0.1", "::1", this_host(), peer_address(0).host};
  if (!settings_->listen.is_wildcard()) names.insert(settings_->listen.host);
  for (const model::Address& address : settings_->advertise) names.insert(address.host);
  WILCO_TRY(config::write_private_file(certificate_file(), issue_certificate(identity_, names)));
  return WallTime(std::chrono::system_clock::now() + kCertificateLifetime);
}

std::string Trust::first_key(const std::string& id) const {
  const std::string& own = settings_->own_keys.at(id);
  return own.empty() ? key_secret_from(crypto::hmac_sha256(as_bytes(identity_.key_seed), {as_bytes(id)}))
                     : own;
}

Status Trust::write_credentials(std::uint16_t port) const {
  std::vector<model::Address> addresses = settings_->advertise;
  if (addresses.empty()) {
    const bool wildcard = settings_->listen.is_wildcard();
    addresses.push_back({wildcard ? "127.0.0.1" : settings_->listen.host, port});
    if (wildcard)
      spdlog::warn("the credentials files name 127.0.0.1; for other hosts to use them, set --advertise");
  }
  for (const auto& [id, own] : settings_->own_keys) {
    WILCO_TRY(config::write_private_file(settings_->state_dir / (id + ".yaml"),
                                         config::to_yaml({addresses, ca_, first_key(id)})));
  }
  return ca_.empty() ? Status() : config::write_private_file(settings_->state_dir / "ca.pem", ca_);
}

model::Address Trust::peer_address(std::uint16_t port) const {
  if (!settings_->peer_address.host.empty()) return settings_->peer_address;
  return {settings_->listen.is_wildcard() ? this_host() : settings_->listen.host, port};
}

std::string Trust::peer_tls_name() const {
  return uses_own_certificate() && !settings_->advertise.empty() ? settings_->advertise.front().host : "";
}

}  // namespace wilco::control
