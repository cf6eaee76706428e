#include "services/control/app/health.h"

#include <utility>

#include "grpc/health/v1/health.pb.h"

namespace wilco::control {
namespace {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;

HealthCheckResponse health_response(const std::map<std::string, bool>& serving, const std::string& name) {
  const auto found = serving.find(name);
  HealthCheckResponse response;
  response.set_status(found == serving.end() ? HealthCheckResponse::SERVICE_UNKNOWN
                      : found->second        ? HealthCheckResponse::SERVING
                                             : HealthCheckResponse::NOT_SERVING);
  return response;
}

}  // namespace

const google::protobuf::ServiceDescriptor& Health::service() {
  return *HealthCheckRequest::descriptor()->file()->service(0);
}

void Health::set(const std::string& name, bool serving) {
  if (std::exchange(serving_[name], serving) == serving) return;
  for (const auto& [call, watched] : watchers_) {
    if (watched == name) call->write(health_response(serving_, name));
  }
}

void Health::handle(const CallPtr& call) {
  call->read_one<HealthCheckRequest>([this, call](const HealthCheckRequest& request) {
    const std::string name = request.service().substr(0, 256);
    if (!call->method().server_streaming()) {
      return serving_.contains(name) ? call->reply(health_response(serving_, name))
                                     : call->fail({ErrorCode::kNotFound, "no such service"});
    }
    watchers_.emplace(call, name);
    call->on_end([this, call] { watchers_.erase(call); });
    call->write(health_response(serving_, name));
  });
}

}  // namespace wilco::control
