#pragma once

#include <google/protobuf/message.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <vector>

#include "libs/config/credentials.h"

namespace grpc {
class Channel;
class ClientContext;
}  // namespace grpc

namespace wilco::rpc {

using Message = google::protobuf::Message;

// Blocking calls to control, from any thread. A request's type selects the method. After a replica has
// been unavailable, calls go to the credentials' next address.
class ControlClient {
 public:
  // With `tls_name`, control's certificate must be for that name, and not for the address's host.
  explicit ControlClient(config::Credentials credentials, const std::string& tls_name = {});

  // Tries again while control is unavailable, until the timeout.
  Status call(const Message& request, Message& response, std::chrono::milliseconds timeout);

  template <typename Response>
  Result<Response> call(const Message& request,
                        std::chrono::milliseconds timeout = std::chrono::seconds(10)) {
    Response response;
    WILCO_TRY(call(request, response, timeout));
    return response;
  }

  const config::Credentials& credentials() const { return credentials_; }

 private:
  friend class CallStream;

  void authorise(grpc::ClientContext& context) const;
  Status conclude(std::size_t replica, const Status& status);

  config::Credentials credentials_;
  std::vector<std::shared_ptr<grpc::Channel>> channels_;
  std::atomic<std::size_t> replica_ = 0;
};

// One streaming call. One thread may read while another writes, and any may cancel.
class CallStream {
 public:
  CallStream(ControlClient& client, const google::protobuf::Descriptor& request);
  CallStream(const CallStream&) = delete;
  CallStream& operator=(const CallStream&) = delete;
  ~CallStream();

  // Call once, first. It blocks while connecting; a failure shows in what follows.
  void start();
  // Both return false once the call has ended; finish() then says why.
  bool write(const Message& request);
  bool read(Message& response);
  void close_writes();
  void cancel();
  Status finish();

 private:
  struct Call;

  Status end();

  ControlClient& client_;
  std::unique_ptr<Call> call_;
};

// Random, for a request_id field.
std::string new_request_id();

}  // namespace wilco::rpc
