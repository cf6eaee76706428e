#include "services/control/app/forwarder.h"

#include <grpcpp/generic/generic_stub.h>

#include "grpc/health/v1/health.pb.h"
#include "libs/crypto/base64.h"
#include "libs/crypto/hash.h"
#include "libs/rpc/channel.h"

namespace wilco::control {
namespace {

constexpr const char* kForwardedHeader = "wilco-forwarded";

// Requests that the leader has not yet taken. Small ones pass even then.
constexpr std::size_t kMostForwardedBytes = 128 << 20;
constexpr std::size_t kSmallForwardedBytes = 1 << 20;
// The leader cannot see that a caller has stopped reading a reply that this replica has taken for it.
constexpr std::size_t kMostUnreadBytesPerKey = 64 << 20;
constexpr std::size_t kSmallReplyBytes = 16 << 10;

// The leader's own answers pass as they are. gRPC's would mislead a caller who has reached this replica.
grpc::Status explained(const grpc::Status& status) {
  if (status.error_code() == grpc::CANCELLED)
    return {grpc::UNAVAILABLE, "the leading replica ended the call"};
  if (status.error_code() != grpc::UNAVAILABLE || !status.error_message().starts_with("failed to connect"))
    return status;
  return {grpc::UNAVAILABLE,
          "this replica cannot reach the leader at its --peer-address: " + status.error_message()};
}

// Tells keys apart, and is no secret.
std::string key_digest(const Call& call) {
  const std::string_view header = call.header(rpc::kKeyHeader);
  const std::string_view secret = header.substr(std::min(header.size(), rpc::kKeyScheme.size()));
  return crypto::to_base64url(crypto::sha256({as_bytes(secret)}));
}

// Each direction holds one message at a time, so a slow reader slows only its own writer.
class Pipe : public std::enable_shared_from_this<Pipe> {
 public:
  Pipe(CompletionLoop& loop, CallPtr call, std::shared_ptr<Forwarder::Load> load)
      : loop_(loop), call_(std::move(call)), load_(std::move(load)), key_(key_digest(*call_)) {}

  void start(const std::shared_ptr<grpc::Channel>& leader) {
    context_.set_deadline(call_->context.deadline());
    context_.AddMetadata(kForwardedHeader, "1");
    if (const std::string_view key = call_->header(rpc::kKeyHeader); !key.empty()) {
      context_.AddMetadata(rpc::kKeyHeader, std::string(key));
    }
    call_->on_end([self = shared_from_this()] { self->context_.TryCancel(); });
    call_->on_drained([this] { pull(); });
    upstream_ =
        grpc::GenericStub(leader).PrepareCall(&context_, rpc::path_of(call_->method()), loop_.queue());
    upstream_->StartCall(then([this](bool ok) {
      if (!ok) return conclude();
      push();
      pull();
    }));
  }

 private:
  void* then(std::function<void(bool)> next) {
    return loop_.tag([self = shared_from_this(), next = std::move(next)](bool ok) { next(ok); });
  }

  void push() {
    call_->read([this, self = shared_from_this()](grpc::ByteBuffer* message) {
      if (concluded_) return;
      if (message == nullptr) return upstream_->WritesDone(then([](bool /*ok*/) {}));
      // 0.2.0 would not know that the message is compressed. This release does, so one that is large and from
      // a stranger, or is damaged, can be left to the leader, which checks the key first.
      std::ignore = rpc::decompress(
          *message, load_->unread.contains(key_) ? rpc::kMaxRequestBytes : kSmallForwardedBytes);
      const std::size_t size = message->Length();
      if (size > kSmallForwardedBytes && load_->unsent + size > kMostForwardedBytes)
        return call_->fail({ErrorCode::kUnavailable, "too many large requests are waiting; try again"});
      load_->unsent += size;
      upstream_->Write(*message, then([this, size](bool ok) {
        load_->unsent -= size;
        if (ok) push();
      }));
    });
  }

  void pull() {
    upstream_->Read(&response_, then([this](bool ok) {
      if (!ok) return conclude();
      grpc::ByteBuffer message;
      message.Swap(&response_);
      if (!unread_) note_key_accepted();
      const bool is_backed_up = *unread_ > kMostUnreadBytesPerKey && !call_->method().server_streaming();
      if (is_backed_up && message.Length() > kSmallReplyBytes)
        return call_->fail({ErrorCode::kUnavailable, "this key has left too many replies unread; try again"});
      call_->write(message);
    }));
  }

  void note_key_accepted() {
    unread_ = load_->unread.try_emplace(key_, std::make_shared<std::size_t>()).first->second;
    call_->count_unsent_in(unread_);
    call_->identify(key_);
  }

  void conclude() {
    concluded_ = true;
    upstream_->Finish(&status_, then([this](bool /*ok*/) { call_->finish(explained(status_)); }));
  }

  CompletionLoop& loop_;
  CallPtr call_;
  std::shared_ptr<Forwarder::Load> load_;
  const std::string key_;
  std::shared_ptr<std::size_t> unread_;  // The key's, once the leader has answered.
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> upstream_;
  grpc::ByteBuffer response_;
  grpc::Status status_;
  bool concluded_ = false;
};

}  // namespace

Forwarder::~Forwarder() {
  for (const CallPtr& call : *calls_)
    call->abort({ErrorCode::kUnavailable, "the lead has changed; try again"});
}

void Forwarder::forward(const CallPtr& call) {
  if (!call->header(kForwardedHeader).empty()) {
    return call->fail({ErrorCode::kUnavailable, "the lead is changing; try again"});
  }
  calls_->insert(call);
  call->on_end([calls = calls_, call] { calls->erase(call); });
  std::make_shared<Pipe>(loop_, call, load_)->start(leader_);
}

bool is_serving(const std::shared_ptr<grpc::Channel>& replica, const char* health_name) {
  grpc::health::v1::HealthCheckRequest service;
  service.set_service(health_name);
  grpc::health::v1::HealthCheckResponse status;
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(1));
  return rpc::call_once(replica, "/grpc.health.v1.Health/Check", context, service, status).ok() &&
         status.status() == grpc::health::v1::HealthCheckResponse::SERVING;
}

}  // namespace wilco::control
