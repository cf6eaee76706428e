#include "libs/rpc/library_logs.h"

#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>

#include <atomic>

namespace wilco::rpc {
namespace {

std::atomic<void (*)(std::string_view, std::string_view)> library_log_sink = nullptr;

}  // namespace

void redirect_library_logs(void (*sink)(std::string_view library, std::string_view message)) {
  library_log_sink = sink;
  gpr_set_log_function([](gpr_log_func_args* entry) { library_log_sink.load()("gRPC", entry->message); });
  google::protobuf::SetLogHandler(
      [](google::protobuf::LogLevel /*level*/, const char* /*file*/, int /*line*/,
         const std::string& message) { library_log_sink.load()("protobuf", message); });
}

}  // namespace wilco::rpc
