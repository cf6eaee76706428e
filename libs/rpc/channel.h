#pragma once

// What clients and the server share below the messages.

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <grpcpp/channel.h>

#include "libs/model/address.h"
#include "libs/model/result.h"

namespace wilco::rpc {

inline constexpr const char* kKeyHeader = "authorization";
inline constexpr std::string_view kKeyScheme = "Bearer ";

// A TLS connection of its own. `ca` is PEM, or empty for the system's roots. The certificate must be for
// `tls_name` if that is given, else for the address's host.
std::shared_ptr<grpc::Channel> open_channel(const model::Address& address, const std::string& ca,
                                            const std::string& tls_name = {});

// Each method has a request type of its own, which so identifies it.
const google::protobuf::MethodDescriptor& method_of(const google::protobuf::Descriptor& request);
std::string path_of(const google::protobuf::MethodDescriptor& method);

// One attempt at a unary call, of the method that the path names. It blocks.
grpc::Status call_once(const std::shared_ptr<grpc::Channel>& channel, const std::string& path,
                       grpc::ClientContext& context, const google::protobuf::Message& request,
                       google::protobuf::Message& response);

grpc::Status to_grpc(const Error& error);
Status from_grpc(const grpc::Status& status);

}  // namespace wilco::rpc
