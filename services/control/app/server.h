#pragma once

#include <grpcpp/server.h>

#include <list>

#include "services/control/app/acceptor.h"
#include "services/control/app/health.h"
#include "services/control/app/server_certificate.h"
#include "services/control/app/upload_limiter.h"

namespace wilco::control {

// The TLS port, with Wilco's services, reflection and the standard health service.
class Server {
 public:
  static Result<std::unique_ptr<Server>> listen(const model::Address& address, std::size_t most_connections,
                                                const ServerCertificate& certificate);
  Server();
  ~Server();

  CompletionLoop& loop() { return *loop_; }
  std::uint16_t port() const { return port_; }

  // From now on `handler` gets each call, on the loop.
  void accept(std::function<void(const CallPtr&)> handler);
  Health& health() { return health_; }  // On the loop.
  // On the loop, after each round of events.
  void limit_uploads(Time now) { uploads_.check(now); }
  // From any thread. Fails while it cannot take connections.
  Status accepting() const { return acceptor_->health(); }
  // Not on the loop, which must be running.
  void shut_down();

 private:
  void await_call();
  void route(const CallPtr& call);
  void admit_without_key(const CallPtr& call);

  std::map<std::string, const MethodDescriptor*> methods_by_path_;
  std::shared_ptr<grpc::ServerCredentials> credentials_;
  grpc::AsyncGenericService service_;
  std::unique_ptr<CompletionLoop> loop_;
  std::unique_ptr<grpc::Server> server_;
  std::function<void(const CallPtr&)> handler_;
  Health health_;
  std::list<CallPtr> keyless_calls_;  // Oldest first.
  ConnectionTable connections_;
  UploadLimiter uploads_{connections_};
  std::uint16_t port_ = 0;
  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace wilco::control
