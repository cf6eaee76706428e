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

// The leader's own answers pass as they are. gRPC's would mislead a caller who has reached this replica.
grpc::Status explained(const grpc::Status& status) {
  if (status.error_code() == grpc::CANCELLED)
    return {grpc::UNAVAILABLE, "the leading replica ended the call"};
  if (status.error_code() != grpc::UNAVAILABLE || !status.error_message().starts_with("failed to connect"))
    return status;
  return {grpc::UNAVAILABLE,
          "this replica cannot reach the leader at its --peer-address: " + status.error_message()};
}

// Each direction holds one message at a time, so a slow reader slows only its own writer.
class Pipe : public std::enable_shared_from_this<Pipe> {
 public:
  Pipe(Loop& loop, CallPtr call, std::shared_ptr<std::size_t> unsent)
      : loop_(loop), call_(std::move(call)), unsent_(std::move(unsent)) {}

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
      // The leader may be an earlier release, and is not told that the message was compressed.
      if (const Status plain = rpc::decompress(*message); !plain.ok()) return call_->fail(plain.error());
      const std::size_t size = message->Length();
      if (size > kSmallForwardedBytes && *unsent_ + size > kMostForwardedBytes)
        return call_->fail({ErrorCode::kUnavailable, "too many large requests are waiting; try again"});
      *unsent_ += size;
      upstream_->Write(*message, then([this, size](bool ok) {
        *unsent_ -= size;
        if (ok) push();
      }));
    });
  }

  void pull() {
    upstream_->Read(&response_, then([this](bool ok) {
      if (!ok) return conclude();
      grpc::ByteBuffer message;
      message.Swap(&response_);
      if (!std::exchange(answered_, true))
        call_->identify(crypto::to_base64url(crypto::sha256({as_bytes(call_->header(rpc::kKeyHeader))})));
      call_->write(message);
    }));
  }

  void conclude() {
    concluded_ = true;
    upstream_->Finish(&status_, then([this](bool /*ok*/) { call_->finish(explained(status_)); }));
  }

  Loop& loop_;
  CallPtr call_;
  std::shared_ptr<std::size_t> unsent_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> upstream_;
  grpc::ByteBuffer response_;
  grpc::Status status_;
  bool answered_ = false;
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
  std::make_shared<Pipe>(loop_, call, unsent_)->start(leader_);
}

bool says_it_leads(const std::shared_ptr<grpc::Channel>& replica) {
  grpc::health::v1::HealthCheckRequest service;
  service.set_service(kLeaderHealthName);
  grpc::health::v1::HealthCheckResponse status;
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(1));
  return rpc::call_once(replica, "/grpc.health.v1.Health/Check", context, service, status).ok() &&
         status.status() == grpc::health::v1::HealthCheckResponse::SERVING;
}

}  // namespace wilco::control
