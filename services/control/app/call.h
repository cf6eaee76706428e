#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/support/byte_buffer.h>

#include <deque>
#include <optional>

#include "libs/model/result.h"
#include "libs/rpc/message_bytes.h"
#include "services/control/app/completion_loop.h"

namespace wilco::control {

using Message = google::protobuf::Message;
using MethodDescriptor = google::protobuf::MethodDescriptor;

// One incoming call of any method, seen as bytes each way. Once it is over, no callback but on_end's runs,
// and whatever is done to it is ignored.
class Call : public std::enable_shared_from_this<Call> {
 public:
  // Neither is called once the call has ended.
  struct Observer {
    std::function<void(std::size_t bytes)> received;
    std::function<void(const std::string& key)> identified;
  };

  explicit Call(CompletionLoop& loop) : loop_(loop) {}

  const MethodDescriptor& method() const { return *method_; }
  std::string_view header(const char* name) const;
  bool is_over() const { return gone_ || status_.has_value(); }
  grpc::StatusCode code() const { return status_ ? status_->error_code() : grpc::CANCELLED; }

  void observe(Observer observer) { observer_ = std::move(observer); }
  // The caller's key has been accepted. `key` tells it from others, and is no secret.
  void identify(const std::string& key) const;

  // One read at a time. The message may be compressed, and is null when the caller has sent its last.
  void read(std::function<void(grpc::ByteBuffer* message)> done);
  bool is_reading() const { return reading_; }
  void limit_requests(std::size_t bytes) { most_request_bytes_ = bytes; }
  // Each request that is parsed from now on must pass `check`, or it fails the call.
  void check_requests(std::function<Status(const Message&)> check) { check_ = std::move(check); }
  // Fails the call if the bytes are absent, are not such a message, or do not pass the check.
  bool parse(grpc::ByteBuffer* bytes, Message& request);
  // For a method that takes one request.
  template <typename Request>
  void read_one(auto take) {
    read([this, take = std::move(take)](grpc::ByteBuffer* bytes) {
      Request request;
      if (parse(bytes, request)) take(request);
    });
  }
  // Reads messages for as long as they come. One that does not parse fails the call.
  template <typename Request>
  void read_all(auto each, std::function<void()> last) {
    auto take = [each = std::move(each)](const Message& message) mutable {
      each(static_cast<const Request&>(message));
    };
    read_all(Request::default_instance(), std::move(take), std::move(last));
  }

  void write(grpc::ByteBuffer message);
  void write(const Message& message);
  std::size_t backlog() const { return backlog_; }  // Bytes that the caller has not taken.
  // Of the message on its way to the caller, or kNever.
  Time sending_since() const { return sending_since_; }
  // Before the first write. `total` then includes the backlog.
  void count_unsent_in(std::shared_ptr<std::size_t> total) { unsent_total_ = std::move(total); }
  void on_drained(std::function<void()> callback) { drained_ = std::move(callback); }

  // After what has been written.
  void finish(grpc::Status status);
  void reply(const Message& message);
  void fail(const Error& error);
  // Does not wait for a caller who has stopped reading.
  void abort(const Error& error);

  // When gRPC is done with the call, however it ended.
  void on_end(std::function<void()> callback) { endings_.push_back(std::move(callback)); }

  grpc::GenericServerContext context;
  grpc::GenericServerAsyncReaderWriter stream{&context};
  // For the server.
  void note_arrived(const MethodDescriptor& method) { method_ = &method; }
  void note_gone();

 private:
  void read_all(const Message& kind, std::function<void(const Message&)> each, std::function<void()> last);
  void set_backlog(std::size_t bytes);
  void send_next();

  CompletionLoop& loop_;
  const MethodDescriptor* method_ = nullptr;
  std::function<Status(const Message&)> check_;
  Observer observer_;
  std::size_t most_request_bytes_ = rpc::kMaxRequestBytes;
  bool reading_ = false;
  grpc::ByteBuffer incoming_;
  std::deque<grpc::ByteBuffer> outgoing_;
  std::size_t backlog_ = 0;
  std::shared_ptr<std::size_t> unsent_total_;
  Time sending_since_ = kNever;
  bool gone_ = false;
  std::optional<grpc::Status> status_;
  std::function<void()> drained_;
  std::vector<std::function<void()>> endings_;
};

using CallPtr = std::shared_ptr<Call>;

}  // namespace wilco::control
