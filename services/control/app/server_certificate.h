#pragma once

#include <memory>
#include <mutex>

#include "services/control/app/certificates.h"

namespace grpc {
class ServerCredentials;
}

namespace wilco::control {

// The certificate that new connections get. For any thread.
class ServerCertificate {
 public:
  std::shared_ptr<const KeyPair> get() const {
    const std::lock_guard lock(mutex_);
    return pair_;
  }
  void set(KeyPair pair) {
    const std::lock_guard lock(mutex_);
    pair_ = std::make_shared<const KeyPair>(std::move(pair));
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const KeyPair> pair_;
};

// They ask `certificate` at each handshake. gRPC's own file watcher serves whatever it finds, and aborts on
// an empty file.
std::shared_ptr<grpc::ServerCredentials> credentials_for(const ServerCertificate& certificate);

}  // namespace wilco::control
