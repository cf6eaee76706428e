#include "libs/rpc/client.h"

#include <fmt/core.h>
#include <grpcpp/client_context.h>
#include <grpcpp/generic/generic_stub.h>

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "libs/crypto/base64.h"
#include "libs/crypto/random.h"
#include "libs/rpc/channel.h"
#include "libs/rpc/message_bytes.h"

namespace wilco::rpc {
namespace {

constexpr std::chrono::milliseconds kRetryPause{50};
// With other replicas to try, one that hangs gets only this long.
constexpr std::chrono::seconds kAttemptTimeout{4};

// A channel reconnects only while some thread polls it, which a call that fails at once never does.
std::shared_ptr<grpc::Channel> given_time_to_reconnect(const std::shared_ptr<grpc::Channel>& channel) {
  if (channel->GetState(false) == GRPC_CHANNEL_TRANSIENT_FAILURE) {
    channel->WaitForConnected(std::chrono::system_clock::now() + kRetryPause);
  }
  return channel;
}

}  // namespace

// Makes gRPC's asynchronous operations block. Several threads may wait, each for its own: one of them polls
// the queue, and hands the others their results.
class BlockingQueue {
 public:
  grpc::CompletionQueue* queue() { return &queue_; }

  // `start` begins an operation with the tag that it is given. Returns whether that succeeded.
  bool run(const auto& start) {
    std::optional<bool> result;
    start(static_cast<void*>(&result));
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return result || !polling_; });
      if (result) return *result;
      poll(lock);
    }
  }

 private:
  void poll(std::unique_lock<std::mutex>& lock) {
    polling_ = true;
    lock.unlock();
    void* tag = nullptr;
    bool ok = false;
    queue_.Next(&tag, &ok);
    lock.lock();
    *static_cast<std::optional<bool>*>(tag) = ok;
    polling_ = false;
    changed_.notify_all();
  }

  grpc::CompletionQueue queue_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool polling_ = false;
};

ControlClient::ControlClient(config::Credentials credentials, const std::string& tls_name)
    : credentials_(std::move(credentials)) {
  for (const model::Address& address : credentials_.addresses) {
    channels_.push_back(open_channel(address, credentials_.ca, tls_name));
  }
}

void ControlClient::authorise(grpc::ClientContext& context) const {
  context.AddMetadata(kKeyHeader, std::string(kKeyScheme) + credentials_.key);
}

Status ControlClient::conclude(std::size_t replica, const Status& status) {
  if (status.ok() || status.error().code != ErrorCode::kUnavailable) return status;
  const std::string address = model::to_string(credentials_.addresses[replica]);
  replica_.compare_exchange_strong(replica, (replica + 1) % channels_.size());
  std::string cause = status.error().message;
  if (cause.contains("certificate verify failed")) {
    cause = "its certificate has expired, or is not from the `ca` in the credentials file";
  }
  return Error{ErrorCode::kUnavailable, fmt::format("control at {}: {}", address, cause)};
}

Status ControlClient::call(const Message& request, Message& response, std::chrono::milliseconds timeout) {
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
    const grpc::Status status =
        call_once(given_time_to_reconnect(channels_[replica]), path, context, request, response);
    Status attempt = conclude(replica, from_grpc(status));
    if (attempt.ok() || attempt.error().code != ErrorCode::kUnavailable) return attempt;
    // An earlier attempt's cause says more than the deadline that cut off the last.
    if (outcome.ok() || status.error_code() != grpc::DEADLINE_EXCEEDED) outcome = std::move(attempt);
    if (Clock::now() + kRetryPause >= deadline) return outcome;
    std::this_thread::sleep_for(kRetryPause);
  }
}

struct CallStream::Call {
  std::string path;
  std::size_t replica = 0;
  BlockingQueue operations;
  grpc::ClientContext context;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream;
  bool malformed = false;
};

CallStream::CallStream(ControlClient& client, const google::protobuf::Descriptor& request)
    : client_(client), call_(std::make_unique<Call>()) {
  call_->path = path_of(method_of(request));
  call_->replica = client.replica_;
  client.authorise(call_->context);
}

CallStream::~CallStream() {
  if (!call_->stream) return;
  cancel();
  std::ignore = end();
}

void CallStream::start() {
  call_->stream = grpc::GenericStub(given_time_to_reconnect(client_.channels_[call_->replica]))
                      .PrepareCall(&call_->context, call_->path, call_->operations.queue());
  call_->operations.run([&](void* tag) { call_->stream->StartCall(tag); });
}

bool CallStream::write(const Message& request) {
  return call_->operations.run([&](void* tag) { call_->stream->Write(to_bytes(request), tag); });
}

bool CallStream::read(Message& response) {
  grpc::ByteBuffer bytes;
  if (!call_->operations.run([&](void* tag) { call_->stream->Read(&bytes, tag); })) return false;
  if (from_bytes(bytes, response)) return true;
  call_->malformed = true;
  cancel();
  return false;
}

void CallStream::close_writes() {
  call_->operations.run([&](void* tag) { call_->stream->WritesDone(tag); });
}

void CallStream::cancel() { call_->context.TryCancel(); }

Status CallStream::end() {
  grpc::Status status;
  call_->operations.run([&](void* tag) { call_->stream->Finish(&status, tag); });
  call_->stream.reset();
  if (call_->malformed) return Error{ErrorCode::kInternal, "control sent a message that does not parse"};
  return from_grpc(status);
}

Status CallStream::finish() { return client_.conclude(call_->replica, end()); }

std::string new_request_id() {
  return crypto::to_base64url(crypto::system_random().next<std::array<std::uint8_t, 12>>());
}

}  // namespace wilco::rpc
