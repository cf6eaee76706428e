#pragma once

// gRPC's reflection service, on the loop. It lets tools such as grpcurl call control with no .proto files.

#include "services/control/app/call.h"

namespace wilco::control {

using ServiceList = std::vector<const google::protobuf::ServiceDescriptor*>;

const google::protobuf::ServiceDescriptor& reflection_service();
// `services` must outlast the call.
void serve_reflection(const CallPtr& call, const ServiceList& services);

}  // namespace wilco::control
