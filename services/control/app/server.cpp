#include "services/control/app/server.h"

#include <fmt/core.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include "libs/rpc/channel.h"
#include "wilco/v1/admin.pb.h"
#include "wilco/v1/game.pb.h"
#include "wilco/v1/relay.pb.h"

namespace wilco::control {

// What protoc would generate, with every method as a stream of bytes. Unlike gRPC's generic service, it
// shows up in reflection.
class DescribedService final : public grpc::Service {
 public:
  explicit DescribedService(const google::protobuf::ServiceDescriptor& described) : descriptor(described) {
    for (int i = 0; i < descriptor.method_count(); ++i) {
      const std::string& path = paths_.emplace_back(rpc::path_of(*descriptor.method(i)));
      AddMethod(new grpc::internal::RpcServiceMethod(path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING,
                                                     nullptr));
      MarkMethodRaw(i);
    }
  }

  using grpc::Service::RequestAsyncBidiStreaming;

  const google::protobuf::ServiceDescriptor& descriptor;

 private:
  std::deque<std::string> paths_;
};

namespace {

constexpr int kMaxRequestBytes = 32 << 20;
constexpr int kCallsAwaitedPerMethod = 8;

std::shared_ptr<grpc::ServerCredentials> watched_credentials(const std::string& certificate,
                                                             const std::string& key) {
  grpc::experimental::TlsServerCredentialsOptions options(
      std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(key, certificate, 1));
  options.watch_identity_key_cert_pairs();
  return grpc::experimental::TlsServerCredentials(options);
}

}  // namespace

Server::Server() = default;
Server::~Server() = default;

Result<std::unique_ptr<Server>> Server::listen(const model::Address& address,
                                               const std::string& certificate_file,
                                               const std::string& key_file) {
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  auto server = std::make_unique<Server>();
  grpc::ServerBuilder builder;
  builder.AddListeningPort(model::to_string(address), watched_credentials(certificate_file, key_file),
                           &server->port_);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1000);
  for (const auto* descriptor : {v1::GetServerRequest::descriptor()->file()->service(0),
                                 v1::GetRoomRequest::descriptor()->file()->service(0),
                                 v1::AttachRequest::descriptor()->file()->service(0), &Health::service()}) {
    builder.RegisterService(
        server->services_.emplace_back(std::make_unique<DescribedService>(*descriptor)).get());
  }
  server->loop_ = std::make_unique<Loop>(builder.AddCompletionQueue());
  server->server_ = builder.BuildAndStart();
  if (server->server_) return server;
  return Error{ErrorCode::kUnavailable,
               fmt::format("cannot listen on {}: the port is taken, or the address is not this host's",
                           model::to_string(address))};
}

void Server::accept(std::function<void(const CallPtr&)> handler) {
  handler_ = std::move(handler);
  for (const auto& service : services_) {
    for (int i = 0; i < service->descriptor.method_count() * kCallsAwaitedPerMethod; ++i) {
      await_call(*service, i / kCallsAwaitedPerMethod);
    }
  }
}

void Server::await_call(DescribedService& service, int method) {
  const auto call = std::make_shared<Call>(*loop_, *service.descriptor.method(method));
  void* const gone = loop_->tag([call](bool /*ok*/) { call->note_gone(); });
  call->context.AsyncNotifyWhenDone(gone);
  void* const arrived = loop_->tag([this, &service, method, call, gone](bool ok) {
    if (!ok) return loop_->discard(gone);
    await_call(service, method);
    if (call->is_over()) return;
    if (&service.descriptor == &Health::service()) return health_.handle(call);
    handler_(call);
  });
  service.RequestAsyncBidiStreaming(method, &call->context, &call->stream, loop_->queue(), loop_->queue(),
                                    arrived);
}

void Server::shut_down() {
  server_->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(200));
}

}  // namespace wilco::control
