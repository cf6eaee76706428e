#include "libs/rpc/message_bytes.h"

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/gzip_stream.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <unordered_map>

namespace wilco::rpc {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

// The densest valid request is a list of one-letter ids: 3 bytes each on the wire, and kBytesPerString
// parsed.
constexpr std::size_t kBytesPerString = sizeof(std::string) + sizeof(void*);
constexpr std::size_t kParsedBytesPerByte = 14;
constexpr std::size_t kParsedBytesForAny = 16 << 20;
constexpr std::size_t kMostParsedBytes = 160 << 20;
constexpr std::size_t kBytesPerUnknownField = 32;
constexpr std::size_t kLongestInlineString = 15;

enum class WireType : std::uint8_t { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

std::size_t object_size(const Descriptor& type) {
  thread_local std::unordered_map<const Descriptor*, std::size_t> sizes;
  std::size_t& size = sizes[&type];
  if (size == 0)
    size = google::protobuf::MessageFactory::generated_factory()->GetPrototype(&type)->SpaceUsedLong();
  return size + sizeof(void*);
}

// Adds up the memory that parsing would take. It stops at `limit`, or at bytes that are not a message.
class SizeEstimate {
 public:
  SizeEstimate(google::protobuf::io::ZeroCopyInputStream& bytes, std::size_t limit)
      : input_(&bytes), limit_(limit) {}

  bool add_message(const Descriptor& type) {
    total_ += object_size(type);
    while (const std::uint32_t tag = input_.ReadTag()) {
      const FieldDescriptor* field = type.FindFieldByNumber(static_cast<int>(tag >> 3));
      if (field != nullptr && field->is_repeated()) latest_list_ = field;
      if (!add_field(field, static_cast<WireType>(tag & 7)) || total_ > limit_) return false;
    }
    return input_.ConsumedEntireMessage() && total_ <= limit_;
  }

  std::size_t total() const { return total_; }
  std::string latest_list() const { return latest_list_ != nullptr ? latest_list_->name() : "fields"; }

 private:
  // A value of the wrong wire type is kept as an unknown field, so every number is counted as one.
  bool add_field(const FieldDescriptor* field, WireType wire_type) {
    const bool has_a_place = field != nullptr && !field->is_repeated() && wire_type == scalar_type_of(*field);
    if (wire_type != WireType::kDelimited && !has_a_place) total_ += kBytesPerUnknownField;
    std::uint64_t ignored = 0;
    switch (wire_type) {
      case WireType::kVarint:
        return input_.ReadVarint64(&ignored);
      case WireType::kFixed64:
        return input_.Skip(8);
      case WireType::kFixed32:
        return input_.Skip(4);
      case WireType::kDelimited:
        return add_delimited(field);
    }
    return false;  // Groups, which proto3 does not have.
  }

  bool add_delimited(const FieldDescriptor* field) {
    int length = 0;
    if (!input_.ReadVarintSizeAsInt(&length)) return false;
    const auto size = static_cast<std::size_t>(length);
    if (field != nullptr && field->message_type() != nullptr) {
      const auto [outer, depth_left] = input_.IncrementRecursionDepthAndPushLimit(length);
      return depth_left >= 0 && add_message(*field->message_type()) &&
             input_.DecrementRecursionDepthAndPopLimit(outer);
    }
    if (field != nullptr && field->is_packable()) {
      total_ += size * sizeof(std::uint64_t);
    } else {
      total_ += kBytesPerString + (size > kLongestInlineString ? size : 0);
      if (field == nullptr || field->cpp_type() != FieldDescriptor::CPPTYPE_STRING)
        total_ += kBytesPerUnknownField;
    }
    return input_.Skip(length);
  }

  static WireType scalar_type_of(const FieldDescriptor& field) {
    switch (field.type()) {
      case FieldDescriptor::TYPE_DOUBLE:
      case FieldDescriptor::TYPE_FIXED64:
      case FieldDescriptor::TYPE_SFIXED64:
        return WireType::kFixed64;
      case FieldDescriptor::TYPE_FLOAT:
      case FieldDescriptor::TYPE_FIXED32:
      case FieldDescriptor::TYPE_SFIXED32:
        return WireType::kFixed32;
      case FieldDescriptor::TYPE_STRING:
      case FieldDescriptor::TYPE_BYTES:
      case FieldDescriptor::TYPE_MESSAGE:
        return WireType::kDelimited;
      default:
        return WireType::kVarint;
    }
  }

  google::protobuf::io::CodedInputStream input_;
  const std::size_t limit_;
  std::size_t total_ = 0;
  const FieldDescriptor* latest_list_ = nullptr;
};

// gRPC's API does not say whether a message is compressed. As a tag, gzip's first byte has no wire type, and
// deflate's is field 15, which no request has.
bool is_compressed(grpc::ByteBuffer& bytes) {
  constexpr std::uint8_t kGzip = 0x1f;
  constexpr std::uint8_t kDeflate = 0x78;
  grpc::ProtoBufferReader reader(&bytes);
  std::uint8_t first = 0;
  return google::protobuf::io::CodedInputStream(&reader).ReadRaw(&first, 1) &&
         (first == kGzip || first == kDeflate);
}

}  // namespace

grpc::ByteBuffer to_bytes(const google::protobuf::Message& message) {
  grpc_slice slice = grpc_slice_malloc(message.ByteSizeLong());
  message.SerializeWithCachedSizesToArray(GRPC_SLICE_START_PTR(slice));
  const grpc::Slice owned(slice, grpc::Slice::STEAL_REF);
  return {&owned, 1};
}

bool from_bytes(grpc::ByteBuffer& bytes, google::protobuf::Message& message) {
  grpc::ProtoBufferReader reader(&bytes);
  return reader.status().ok() && message.ParseFromZeroCopyStream(&reader);
}

Status check_parsed_size(grpc::ByteBuffer& bytes, const Descriptor& type) {
  // Even as the largest objects, so few bytes stay within kParsedBytesForAny.
  constexpr std::size_t kMostBytesPerByte = 128;
  if (bytes.Length() <= kParsedBytesForAny / kMostBytesPerByte) return {};

  const std::size_t limit =
      std::min(kMostParsedBytes, kParsedBytesForAny + kParsedBytesPerByte * bytes.Length());
  grpc::ProtoBufferReader reader(&bytes);
  SizeEstimate estimate(reader, limit);
  if (estimate.add_message(type)) return {};
  if (estimate.total() <= limit) return malformed_request(type);
  return Error{
      ErrorCode::kResourceExhausted,
      fmt::format("the request has too many {}: they would take over {} MiB of memory; send fewer at once",
                  estimate.latest_list(), limit >> 20)};
}

Status decompress(grpc::ByteBuffer& bytes, std::size_t limit) {
  const auto oversized = [&] {
    return Error{ErrorCode::kResourceExhausted,
                 fmt::format("this request may be at most {} KiB", limit >> 10)};
  };
  if (bytes.Length() > limit) return oversized();
  if (!is_compressed(bytes)) return {};
  std::vector<grpc::Slice> slices;
  {
    grpc::ProtoBufferReader reader(&bytes);
    google::protobuf::io::GzipInputStream inflated(&reader);
    const void* data = nullptr;
    int size = 0;
    for (std::size_t total = 0; inflated.Next(&data, &size);) {
      total += static_cast<std::size_t>(size);
      if (total > limit) return oversized();
      if (size > 0) slices.emplace_back(data, static_cast<std::size_t>(size));
    }
    if (inflated.ZlibErrorCode() < 0) return invalid_argument("the request's compression is damaged");
  }
  grpc::ByteBuffer plain(slices.data(), slices.size());
  bytes.Swap(&plain);
  return {};
}

Error malformed_request(const Descriptor& type) {
  return invalid_argument("expected a " + type.full_name() +
                          " of at most 32 MiB, with all its text in UTF-8");
}

}  // namespace wilco::rpc
