#include "services/control/app/trust.h"

#include <fmt/chrono.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include "libs/config/credentials.h"
#include "libs/config/files.h"
#include "libs/crypto/hash.h"
#include "libs/model/text.h"
#include "services/control/app/state_dir.h"
#include "services/control/core/keys.h"

namespace wilco::control {
namespace {

constexpr std::chrono::days kRenewCertificateAfter{7};
constexpr std::chrono::days kWarnBeforeExpiry{14};

std::chrono::sys_seconds wall_seconds() {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
}

Status check_dates(const KeyPair& pair) {
  if (pair.is_valid_at(wall_seconds())) return {};
  const bool expired = wall_seconds() >= pair.expires;
  return Error{
      ErrorCode::kUnavailable,
      fmt::format("the certificate {} {:%F %T} UTC", expired ? "expired at" : "is not valid until",
                  fmt::gmtime((expired ? pair.expires : pair.valid_from).time_since_epoch().count()))};
}

// A pipe in a file's place would block for ever.
Result<std::string> read_pem_file(const std::string& path) {
  std::error_code absent;
  if (std::filesystem::is_other(path, absent)) return invalid_argument(path + " is not a regular file");
  const auto text = config::read_small_file(path);
  WILCO_TRY(text);
  return std::string(model::trimmed(*text)) + '\n';
}

std::string this_host() {
  std::array<char, model::kMaxHostBytes + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return model::parse_address(std::string(name.data()) + ":1").ok() ? name.data() : "localhost";
}

}  // namespace

Result<Trust> Trust::prepare(const ServerSettings& settings, Identity identity) {
  Trust trust(settings, std::move(identity));
  if (!trust.uses_own_certificate()) {
    trust.ca_ = trust.identity_.ca_certificate;
    WILCO_TRY(trust.renew_certificate());
  } else {
    auto pair = trust.read_own_pair();
    const auto ca = settings.tls_ca.empty() ? std::string() : config::read_small_file(settings.tls_ca);
    WILCO_TRY(pair);
    WILCO_TRY(ca);
    trust.certificate_->set(*std::move(pair));
    trust.ca_ = *ca;
    std::erase(trust.ca_, '\r');
  }
  trust.keep_up();
  return trust;
}

Result<KeyPair> Trust::read_own_pair() const {
  auto chain = read_pem_file(settings_->tls_certificate);
  auto key = read_pem_file(settings_->tls_key);
  WILCO_TRY(chain);
  WILCO_TRY(key);
  if (const auto served = certificate_->get(); served && served->chain == *chain && served->key == *key)
    return *served;
  return key_pair_from(*std::move(chain), *std::move(key));
}

void Trust::keep_up() {
  const Status kept = uses_own_certificate() ? reload_own_pair() : keep_issued_pair();
  const std::string trouble = kept.ok() ? "" : kept.error().message;
  if (std::exchange(trouble_, trouble) != trouble && !kept.ok())
    spdlog::warn("{}; control goes on with the certificate that it has", trouble);
  warn_of_expiry();
}

Status Trust::reload_own_pair() const {
  auto pair = read_own_pair();
  WILCO_TRY(pair);
  const auto served = certificate_->get();
  if (pair->chain == served->chain && pair->key == served->key) return {};
  if (const Status dates = check_dates(*pair); !dates.ok() && check_certificate().ok())
    return invalid_argument("in the new --tls-cert, " + dates.error().message);
  certificate_->set(*std::move(pair));
  spdlog::info("serving the new certificate in {}", settings_->tls_certificate);
  return {};
}

Status Trust::keep_issued_pair() {
  const bool is_due =
      wall_seconds() > certificate_->get()->expires - kCertificateLifetime + kRenewCertificateAfter;
  if (is_due || !check_certificate().ok()) WILCO_TRY(renew_certificate());
  const auto served = certificate_->get();
  if (served == on_disk_) return {};
  WILCO_TRY(config::write_private_file(settings_->state_dir / "server.pem", served->key + served->chain));
  on_disk_ = served;
  return {};
}

// Once for each day that is left.
void Trust::warn_of_expiry() {
  const auto left = certificate_->get()->expires - wall_seconds();
  std::string warning;
  if (const Status dates = check_certificate(); !dates.ok()) {
    warning = dates.error().message + ", so callers refuse it";
  } else if (left < kWarnBeforeExpiry) {
    warning = fmt::format("the certificate expires within {} days",
                          std::chrono::ceil<std::chrono::days>(left).count());
  }
  if (std::exchange(expiry_warning_, warning) != warning && !warning.empty())
    spdlog::warn("{}; replace {}", warning, settings_->tls_certificate);
}

Status Trust::check_certificate() const { return check_dates(*certificate_->get()); }

Result<WallTime> Trust::renew_certificate() const {
  if (uses_own_certificate()) {
    return Error{ErrorCode::kFailedPrecondition,
                 "control uses your own certificate; replace its files to rotate it"};
  }
  std::set<std::string> names{"localhost", "127.0.0.1", "::1", this_host(), peer_address(0).host};
  if (!settings_->listen.is_wildcard()) names.insert(settings_->listen.host);
  for (const model::Address& address : settings_->advertise) names.insert(address.host);
  certificate_->set(issue_certificate(identity_, names));
  return WallTime(certificate_->get()->expires);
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
    WILCO_TRY(update_private_file(settings_->state_dir / (id + ".yaml"),
                                  config::to_yaml({addresses, ca_, first_key(id)})));
  }
  return ca_.empty() ? Status() : update_private_file(settings_->state_dir / "ca.pem", ca_);
}

model::Address Trust::peer_address(std::uint16_t port) const {
  if (!settings_->peer_address.host.empty()) return settings_->peer_address;
  return {settings_->listen.is_wildcard() ? this_host() : settings_->listen.host, port};
}

std::string Trust::peer_tls_name() const {
  return uses_own_certificate() && !settings_->advertise.empty() ? settings_->advertise.front().host : "";
}

}  // namespace wilco::control
