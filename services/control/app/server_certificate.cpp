#include "services/control/app/server_certificate.h"

#include <grpc/grpc.h>
#include <grpc/grpc_security.h>
#include <grpcpp/security/server_credentials.h>

namespace wilco::control {
namespace {

// Only gRPC's C API has a callback for the certificate.
class FetchingCredentials final : public grpc::ServerCredentials {
 public:
  explicit FetchingCredentials(const ServerCertificate& certificate) : certificate_(certificate) {}

  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>& /*unused*/) override {}

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    grpc_server_credentials* const credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(
            GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE, fetch, this));
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  static grpc_ssl_certificate_config_reload_status fetch(void* data,
                                                         grpc_ssl_server_certificate_config** config) {
    auto& self = *static_cast<FetchingCredentials*>(data);
    const std::lock_guard lock(self.mutex_);
    const auto latest = self.certificate_.get();
    if (std::exchange(self.served_, latest) == latest) return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const grpc_ssl_pem_key_cert_pair pair{latest->key.c_str(), latest->chain.c_str()};
    // gRPC insists on roots for callers' certificates, though it asks for none.
    *config = grpc_ssl_server_certificate_config_create(latest->chain.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  const ServerCertificate& certificate_;
  std::mutex mutex_;
  std::shared_ptr<const KeyPair> served_;
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> credentials_for(const ServerCertificate& certificate) {
  return std::make_shared<FetchingCredentials>(certificate);
}

}  // namespace wilco::control
