#pragma once

#include "services/control/app/server_certificate.h"
#include "services/control/app/settings.h"

namespace wilco::control {

// This replica's certificate and first keys, whether made here or the operator's own, and their files.
class Trust {
 public:
  static Result<Trust> prepare(const ServerSettings& settings, Identity identity);

  const ServerCertificate& certificate() const { return *certificate_; }
  const std::string& ca() const { return ca_; }

  // About twice a second, on one thread. It renews control's certificate when that is due, or takes up the
  // operator's new files if they are good. Otherwise the last good pair stays, with a warning.
  void keep_up();
  // Fails while callers would refuse the certificate for its dates.
  Status check_certificate() const;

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
  Trust(const ServerSettings& settings, Identity identity)
      : settings_(&settings), identity_(std::move(identity)) {}

  Result<KeyPair> read_own_pair() const;
  Status reload_own_pair() const;
  Status keep_issued_pair();
  void warn_of_expiry();

  const ServerSettings* settings_;
  Identity identity_;
  std::string ca_;
  std::unique_ptr<ServerCertificate> certificate_ = std::make_unique<ServerCertificate>();
  std::shared_ptr<const KeyPair> on_disk_;  // Control's own, as last written to server.pem.
  std::string trouble_;                     // The last that was logged, of each kind.
  std::string expiry_warning_;
};

}  // namespace wilco::control
