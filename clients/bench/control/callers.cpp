#include "clients/bench/control/callers.h"

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include "libs/rpc/channel.h"

namespace wilco::bench {
namespace {

using AdmitStub = grpc::TemplatedGenericStub<v1::AdmitSessionRequest, v1::AdmitSessionResponse>;

struct AdmitCall {
  grpc::ClientContext context;
  v1::AdmitSessionResponse response;
  grpc::Status status;
  std::unique_ptr<grpc::ClientAsyncResponseReader<v1::AdmitSessionResponse>> reader;
};

}  // namespace

void admit_concurrently(const config::Credentials& credentials, std::size_t count, std::size_t callers,
                        const std::function<v1::AdmitSessionRequest(std::size_t)>& request_for) {
  constexpr int kConnections = 4;
  std::vector<AdmitStub> stubs;
  stubs.reserve(kConnections);
  for (int i = 0; i < kConnections; ++i)
    stubs.emplace_back(rpc::open_channel(credentials.addresses.front(), credentials.ca));
  const std::string path = rpc::path_of(rpc::method_of(*v1::AdmitSessionRequest::descriptor()));
  const std::string key = std::string(rpc::kKeyScheme) + credentials.key;

  grpc::CompletionQueue queue;
  std::string failure;
  for (std::size_t started = 0, ended = 0; ended < started || (started < count && failure.empty()); ++ended) {
    for (; started < count && started - ended < callers && failure.empty(); ++started) {
      auto* call = new AdmitCall;
      call->context.AddMetadata(rpc::kKeyHeader, key);
      call->context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(30));
      call->reader =
          stubs[started % kConnections].PrepareUnaryCall(&call->context, path, request_for(started), &queue);
      call->reader->StartCall();
      call->reader->Finish(&call->response, &call->status, call);
    }
    void* tag = nullptr;
    bool ok = false;
    queue.Next(&tag, &ok);
    const std::unique_ptr<AdmitCall> call(static_cast<AdmitCall*>(tag));
    if (call->response.token().empty() || call->response.state() != v1::WRITE_STATE_APPLIED) {
      failure = "an admission was not applied: " + call->status.error_message();
    }
  }
  if (!failure.empty()) throw std::runtime_error(failure);
}

}  // namespace wilco::bench
