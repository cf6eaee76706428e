#include "libs/rpc/channel.h"

#include <fmt/core.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <array>

#include "libs/model/text.h"
#include "libs/rpc/message_bytes.h"

namespace wilco::rpc {
namespace {

constexpr std::array<std::pair<ErrorCode, grpc::StatusCode>, 11> kCodes{{
    {ErrorCode::kInvalidArgument, grpc::INVALID_ARGUMENT},
    {ErrorCode::kNotFound, grpc::NOT_FOUND},
    {ErrorCode::kAlreadyExists, grpc::ALREADY_EXISTS},
    {ErrorCode::kFailedPrecondition, grpc::FAILED_PRECONDITION},
    {ErrorCode::kResourceExhausted, grpc::RESOURCE_EXHAUSTED},
    {ErrorCode::kPermissionDenied, grpc::PERMISSION_DENIED},
    {ErrorCode::kUnauthenticated, grpc::UNAUTHENTICATED},
    {ErrorCode::kInternal, grpc::INTERNAL},
    {ErrorCode::kUnavailable, grpc::UNAVAILABLE},
    {ErrorCode::kUnavailable, grpc::DEADLINE_EXCEEDED},
    {ErrorCode::kUnavailable, grpc::CANCELLED},
}};

// gRPC tries a name's addresses in turn, and by default would wait 20 s for each that is dead.
constexpr int kConnectTimeoutForEachAddressMs = 4000;

// A status travels in a header, at up to three bytes for each of its own, and clients take 8 KiB of those.
constexpr std::size_t kLongestStatusMessage = 2000;

bool is_name(const std::string& host) {
  return !host.contains(':') && host.find_first_not_of("0123456789.") != std::string::npos;
}

}  // namespace

std::shared_ptr<grpc::Channel> open_channel(const model::Address& address, const std::string& ca,
                                            const std::string& tls_name) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 500);
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 5000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 5000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  if (is_name(address.host))
    arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, kConnectTimeoutForEachAddressMs);
  if (!tls_name.empty()) arguments.SetSslTargetNameOverride(tls_name);
  return grpc::CreateCustomChannel("dns:///" + model::to_string(address),
                                   grpc::SslCredentials({.pem_root_certs = ca}), arguments);
}

const google::protobuf::MethodDescriptor& method_of(const google::protobuf::Descriptor& request) {
  const std::string& name = request.name();
  return *request.file()->service(0)->FindMethodByName(name.substr(0, name.rfind("Request")));
}

std::string path_of(const google::protobuf::MethodDescriptor& method) {
  return fmt::format("/{}/{}", method.service()->full_name(), method.name());
}

grpc::Status call_once(const std::shared_ptr<grpc::Channel>& channel, const std::string& path,
                       grpc::ClientContext& context, const google::protobuf::Message& request,
                       google::protobuf::Message& response) {
  grpc::CompletionQueue queue;
  grpc::ByteBuffer reply;
  grpc::Status status;
  const auto call = grpc::GenericStub(channel).PrepareUnaryCall(&context, path, to_bytes(request), &queue);
  call->StartCall();
  call->Finish(&reply, &status, &status);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  if (!status.ok() || from_bytes(reply, response)) return status;
  return {grpc::INTERNAL, "the reply is not a " + response.GetTypeName()};
}

grpc::Status to_grpc(const Error& error) {
  std::string message = error.message.substr(0, kLongestStatusMessage);
  while (message.size() < error.message.size() && !model::is_utf8(message)) message.pop_back();
  return {std::ranges::find(kCodes, error.code, &decltype(kCodes)::value_type::first)->second, message};
}

Status from_grpc(const grpc::Status& status) {
  if (status.ok()) return {};
  const auto* found = std::ranges::find(kCodes, status.error_code(), &decltype(kCodes)::value_type::second);
  return Error{found == kCodes.end() ? ErrorCode::kInternal : found->first,
               model::printable(status.error_message())};
}

}  // namespace wilco::rpc
