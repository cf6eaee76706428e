#include "services/control/app/server.h"

#include <fmt/core.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include "libs/rpc/channel.h"
#include "libs/rpc/message_bytes.h"
#include "services/control/app/reflection.h"
#include "wilco/v1/admin.pb.h"
#include "wilco/v1/game.pb.h"
#include "wilco/v1/relay.pb.h"

namespace wilco::control {
namespace {

constexpr int kCallsAwaited = 256;

const ServiceList& served_services() {
  static const ServiceList services{&Health::service(), &reflection_service(),
                                    v1::GetServerRequest::descriptor()->file()->service(0),
                                    v1::GetRoomRequest::descriptor()->file()->service(0),
                                    v1::AttachRequest::descriptor()->file()->service(0)};
  return services;
}

std::shared_ptr<grpc::ServerCredentials> watched_credentials(const std::string& certificate,
                                                             const std::string& key) {
  grpc::experimental::TlsServerCredentialsOptions options(
      std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(key, certificate, 1));
  options.watch_identity_key_cert_pairs();
  return grpc::experimental::TlsServerCredentials(options);
}

}  // namespace

Server::Server() {
  for (const auto* service : served_services()) {
    for (int i = 0; i < service->method_count(); ++i)
      methods_by_path_.emplace(rpc::path_of(*service->method(i)), service->method(i));
  }
}

Server::~Server() = default;

Result<std::unique_ptr<Server>> Server::listen(const model::Address& address,
                                               const std::string& certificate_file,
                                               const std::string& key_file) {
  auto server = std::make_unique<Server>();
  grpc::ServerBuilder builder;
  builder.AddListeningPort(model::to_string(address), watched_credentials(certificate_file, key_file),
                           &server->port_);
  builder.SetMaxReceiveMessageSize(rpc::kMaxRequestBytes);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);  // Call::read does it.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1000);
  builder.RegisterAsyncGenericService(&server->service_);
  server->loop_ = std::make_unique<Loop>(builder.AddCompletionQueue());
  server->server_ = builder.BuildAndStart();
  if (server->server_) return server;
  return Error{ErrorCode::kUnavailable,
               fmt::format("cannot listen on {}: the port is taken, or the address is not this host's",
                           model::to_string(address))};
}

void Server::accept(std::function<void(const CallPtr&)> handler) {
  handler_ = std::move(handler);
  for (int i = 0; i < kCallsAwaited; ++i) await_call();
}

void Server::await_call() {
  const auto call = std::make_shared<Call>(*loop_);
  void* const gone = loop_->tag([call](bool /*ok*/) { call->note_gone(); });
  call->context.AsyncNotifyWhenDone(gone);
  void* const arrived = loop_->tag([this, call, gone](bool ok) {
    if (!ok) return loop_->discard(gone);
    await_call();
    if (!call->is_over()) route(call);
  });
  service_.RequestCall(&call->context, &call->stream, loop_->queue(), loop_->queue(), arrived);
}

void Server::route(const CallPtr& call) {
  const auto found = methods_by_path_.find(call->context.method());
  if (found == methods_by_path_.end())
    return call->finish({grpc::UNIMPLEMENTED, "control has no such method"});
  call->note_arrived(*found->second);
  const auto* service = found->second->service();
  if (service == &Health::service()) return health_.handle(call);
  if (service == &reflection_service()) return serve_reflection(call, served_services());
  handler_(call);
}

void Server::shut_down() {
  server_->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(200));
}

}  // namespace wilco::control
