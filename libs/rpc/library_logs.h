#pragma once

#include <string_view>

namespace wilco::rpc {

// Sends gRPC's and protobuf's own log lines to `sink`, from any thread, instead of to standard error. Any
// peer can provoke them, with a bad handshake or a bad message, and a call's status already has the cause.
void redirect_library_logs(void (*sink)(std::string_view library, std::string_view message));

}  // namespace wilco::rpc
