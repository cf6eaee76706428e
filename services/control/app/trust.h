#pragma once

#include "services/control/app/settings.h"
#include "services/control/store/database.h"

namespace wilco::control {

// This replica's certificate and first keys, whether made here or the operator's own, and their files.
class Trust {
 public:
  static Result<Trust> prepare(const Settings& settings, Identity identity);

  std::string certificate_file() const;
  std::string key_file() const;
  const std::string& ca() const { return ca_; }

  // Returns when the new certificate expires. Refused if the certificate is the operator's own.
  Result<WallTime> renew_certificate() const;
  bool uses_own_certificate() const { return !settings_->tls_certificate.empty(); }

  // The secret of the key "admin", "game" or "relay".
  std::string first_key(const std::string& id) const;

  // Both take the port that control listens on.
  Status write_credentials(std::uint16_t port) const;
  model::Address peer_address(std::uint16_t port) const;
  // The name to expect in another replica's certificate, if not that of its address.
  std::string peer_tls_name() const;

 private:
  Trust(const Settings& settings, Identity identity) : settings_(&settings), identity_(std::move(identity)) {}

  const Settings* settings_;
  Identity identity_;
  std::string ca_;
};

}  // namespace wilco::control
