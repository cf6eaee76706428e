#include "libs/rpc/client.h"

#include <fmt/core.h>
#include <grpcpp/client_context.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/sync_stream.h>

#include <thread>

#include "libs/crypto/base64.h"
#include "libs/crypto/random.h"
#include "libs/rpc/channel.h"

namespace wilco::rpc {
namespace {

using grpc::internal::RpcMethod;

constexpr std::chrono::milliseconds kRetryPause{50};
// With other replicas to try, one that hangs gets only this long.
constexpr std::chrono::seconds kAttemptTimeout{4};

// A channel reconnects only while some thread polls it, which a call that fails at once never does.
grpc::Channel* given_time_to_reconnect(grpc::Channel& channel) {
  if (channel.GetState(false) == GRPC_CHANNEL_TRANSIENT_FAILURE) {
    channel.WaitForConnected(std::chrono::system_clock::now() + kRetryPause);
  }
  return &channel;
}

}  // namespace

Client::Client(config::Credentials credentials, const std::string& tls_name)
    : credentials_(std::move(credentials)) {
  for (const model::Address& address : credentials_.addresses) {
    channels_.push_back(open_channel(address, credentials_.ca, tls_name));
  }
}

void Client::authorise(grpc::ClientContext& context) const {
  context.AddMetadata(kKeyHeader, std::string(kKeyScheme) + credentials_.key);
}

Status Client::conclude(std::size_t replica, const Status& status) {
  if (status.ok() || status.error().code != ErrorCode::kUnavailable) return status;
  const std::string address = model::to_string(credentials_.addresses[replica]);
  replica_.compare_exchange_strong(replica, (replica + 1) % channels_.size());
  std::string cause = status.error().message;
  if (cause.find("certificate verify failed") != std::string::npos) {
    cause = "its certificate has expired, or is not from the `ca` in the credentials file";
  }
  return Error{ErrorCode::kUnavailable, fmt::format("control at {}: {}", address, cause)};
}

Status Client::call(const Message& request, Message& response, std::chrono::milliseconds timeout) {
  using Clock = std::chrono::system_clock;
  const std::string path = path_of(method_of(*request.GetDescriptor()));
  const Clock::time_point deadline = Clock::now() + timeout;
  Status outcome;
  while (true) {
    grpc::ClientContext context;
    authorise(context);
    context.set_deadline(channels_.size() > 1 ? std::min(deadline, Clock::now() + kAttemptTimeout)
                                              : deadline);
    const std::size_t replica = replica_;
    const grpc::Status status = grpc::internal::BlockingUnaryCall<Message, Message>(
        given_time_to_reconnect(*channels_[replica]), RpcMethod(path.c_str(), RpcMethod::NORMAL_RPC),
        &context, request, &response);
    Status attempt = conclude(replica, from_grpc(status));
    if (attempt.ok() || attempt.error().code != ErrorCode::kUnavailable) return attempt;
    // An earlier attempt's cause says more than the deadline that cut off the last.
    if (outcome.ok() || status.error_code() != grpc::DEADLINE_EXCEEDED) outcome = std::move(attempt);
    if (Clock::now() + kRetryPause >= deadline) return outcome;
    std::this_thread::sleep_for(kRetryPause);
  }
}

struct Stream::Call {
  std::string path;
  std::size_t replica = 0;
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientReaderWriter<Message, Message>> stream;
};

Stream::Stream(Client& client, const google::protobuf::Descriptor& request)
    : client_(client), call_(std::make_unique<Call>()) {
  call_->path = path_of(method_of(request));
  call_->replica = client.replica_;
  client.authorise(call_->context);
}

Stream::~Stream() {
  if (!call_->stream) return;
  cancel();
  call_->stream->Finish();
}

void Stream::start() {
  call_->stream.reset(grpc::internal::ClientReaderWriterFactory<Message, Message>::Create(
      given_time_to_reconnect(*client_.channels_[call_->replica]),
      RpcMethod(call_->path.c_str(), RpcMethod::BIDI_STREAMING), &call_->context));
}

bool Stream::write(const Message& request) { return call_->stream->Write(request); }
bool Stream::read(Message& response) { return call_->stream->Read(&response); }
void Stream::close_writes() { call_->stream->WritesDone(); }
void Stream::cancel() { call_->context.TryCancel(); }

Status Stream::finish() {
  const auto stream = std::move(call_->stream);
  return client_.conclude(call_->replica, from_grpc(stream->Finish()));
}

std::string new_request_id() {
  return crypto::to_base64url(crypto::system_random().next<std::array<std::uint8_t, 12>>());
}

}  // namespace wilco::rpc
