#pragma once

#include <grpcpp/server.h>

#include "libs/model/address.h"
#include "services/control/app/health.h"

namespace wilco::control {

// The TLS port, with Wilco's services, reflection and the standard health service.
class Server {
 public:
  // The files are read again each second, for connections made after that.
  static Result<std::unique_ptr<Server>> listen(const model::Address& address,
                                                const std::string& certificate_file,
                                                const std::string& key_file);
  Server();
  ~Server();

  Loop& loop() { return *loop_; }
  std::uint16_t port() const { return static_cast<std::uint16_t>(port_); }

  // From now on `handler` gets each call, on the loop.
  void accept(std::function<void(const CallPtr&)> handler);
  Health& health() { return health_; }  // On the loop.
  // Not on the loop, which must be running.
  void shut_down();

 private:
  void await_call();
  void route(const CallPtr& call);

  std::map<std::string, const MethodDescriptor*> methods_by_path_;
  grpc::AsyncGenericService service_;
  std::unique_ptr<Loop> loop_;
  std::unique_ptr<grpc::Server> server_;
  std::function<void(const CallPtr&)> handler_;
  Health health_;
  int port_ = 0;
};

}  // namespace wilco::control
