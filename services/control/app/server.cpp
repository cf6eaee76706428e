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

// For the health service and reflection.
constexpr std::size_t kMostKeylessCalls = 1000;
constexpr std::size_t kLargestKeylessRequest = 4096;

const ServiceList& served_services() {
  static const ServiceList services{&Health::service(), &reflection_service(),
                                    v1::GetServerRequest::descriptor()->file()->service(0),
                                    v1::GetRoomRequest::descriptor()->file()->service(0),
                                    v1::AttachRequest::descriptor()->file()->service(0)};
  return services;
}

// gRPC takes 0.0.0.0 to mean IPv6 too, and so did 0.2.0.
Result<posix::ListeningSockets> listen_for_calls(const model::Address& address) {
  if (!address.is_wildcard()) return posix::listen_on(address);
  auto both = posix::listen_on({"::", address.port});
  return both.ok() ? std::move(both) : posix::listen_on({"0.0.0.0", address.port});
}

}  // namespace

Server::Server() {
  for (const auto* service : served_services()) {
    for (int i = 0; i < service->method_count(); ++i)
      methods_by_path_.emplace(rpc::path_of(*service->method(i)), service->method(i));
  }
}

Server::~Server() = default;

Result<std::unique_ptr<Server>> Server::listen(const model::Address& address, std::size_t most_connections,
                                               const ServerCertificate& certificate) {
  const auto failure = [&](std::string_view cause) {
    return Error{ErrorCode::kUnavailable,
                 fmt::format("cannot listen on {}: {}", model::to_string(address), cause)};
  };
  auto listening = listen_for_calls(address);
  if (!listening.ok()) return failure(listening.error().message);
  auto server = std::make_unique<Server>();
  server->port_ = listening->port;
  server->credentials_ = credentials_for(certificate);
  grpc::ServerBuilder builder;
  const std::shared_ptr taker = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, server->credentials_);
  builder.SetMaxReceiveMessageSize(rpc::kMaxRequestBytes);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);  // Call::parse does it.
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1000);
  builder.RegisterAsyncGenericService(&server->service_);
  server->loop_ = std::make_unique<CompletionLoop>(builder.AddCompletionQueue());
  server->server_ = builder.BuildAndStart();
  if (!server->server_) return failure("gRPC did not start");
  server->acceptor_ = std::make_unique<Acceptor>(
      *std::move(listening), most_connections, server->connections_,
      [taker](int listener, posix::Descriptor socket) {
        grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
        connection.listener_fd = listener;
        connection.fd = socket.release();
        taker->HandleNewConnection(&connection);
      });
  return server;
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
  uploads_.watch(call);
  const auto* service = found->second->service();
  if (service != &Health::service() && service != &reflection_service()) return handler_(call);
  admit_without_key(call);
  service == &Health::service() ? health_.handle(call) : serve_reflection(call, served_services());
}

// The oldest makes way, so that those who hold calls open cannot shut out a health check.
void Server::admit_without_key(const CallPtr& call) {
  call->limit_requests(kLargestKeylessRequest);
  if (keyless_calls_.size() >= kMostKeylessCalls) {
    keyless_calls_.front()->abort({ErrorCode::kResourceExhausted, "too many calls without a key are open"});
    keyless_calls_.splice(keyless_calls_.end(), keyless_calls_, keyless_calls_.begin());
  }
  call->on_end([this, at = keyless_calls_.insert(keyless_calls_.end(), call)] { keyless_calls_.erase(at); });
}

void Server::shut_down() {
  acceptor_->stop();
  server_->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(200));
}

}  // namespace wilco::control
