#pragma once

#include <map>

#include "services/control/app/call.h"

namespace wilco::control {

// grpc.health.v1.Health, on the loop. gRPC's own brings polling threads, which would wake for every message
// of every other call and then have to wake the loop.
class Health {
 public:
  static const google::protobuf::ServiceDescriptor& service();

  void set(const std::string& name, bool serving);
  void handle(const CallPtr& call);

 private:
  std::map<std::string, bool> serving_;
  std::map<CallPtr, std::string> watchers_;
};

}  // namespace wilco::control
