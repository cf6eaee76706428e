#pragma once

// Messages as gRPC's generic calls carry them.

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

#include "libs/model/result.h"

namespace wilco::rpc {

inline constexpr std::size_t kMaxRequestBytes = 32 << 20;

grpc::ByteBuffer to_bytes(const google::protobuf::Message& message);
bool from_bytes(grpc::ByteBuffer& bytes, google::protobuf::Message& message);

// For what a caller has sent. Two bytes on the wire can be an object of two hundred, so this reads through
// the bytes without building anything, and refuses a request whose objects would be out of proportion to it.
Status check_parsed_size(grpc::ByteBuffer& bytes, const google::protobuf::Descriptor& type);

// Undoes gzip or deflate, if the caller used either. gRPC would do so with no limit on the result.
// Fails if the result, or a message that was not compressed, is over `limit`.
Status decompress(grpc::ByteBuffer& bytes, std::size_t limit = kMaxRequestBytes);

Error malformed_request(const google::protobuf::Descriptor& type);

}  // namespace wilco::rpc
