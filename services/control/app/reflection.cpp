#include "services/control/app/reflection.h"

#include <google/protobuf/descriptor.pb.h>

#include <set>

#include "grpc/reflection/v1alpha/reflection.pb.h"

namespace wilco::control {
namespace {

using google::protobuf::FileDescriptor;
using grpc::reflection::v1alpha::ServerReflectionRequest;
using grpc::reflection::v1alpha::ServerReflectionResponse;

// The file, then all that it imports.
void add_file(const FileDescriptor& file, std::set<const FileDescriptor*>& added,
              ServerReflectionResponse& response) {
  if (!added.insert(&file).second) return;
  google::protobuf::FileDescriptorProto described;
  file.CopyTo(&described);
  response.mutable_file_descriptor_response()->add_file_descriptor_proto(described.SerializeAsString());
  for (int i = 0; i < file.dependency_count(); ++i) add_file(*file.dependency(i), added, response);
}

ServerReflectionResponse reflect(const ServerReflectionRequest& request, const ServiceList& services) {
  const auto& pool = *google::protobuf::DescriptorPool::generated_pool();
  ServerReflectionResponse response;
  response.set_valid_host(request.host());
  *response.mutable_original_request() = request;
  const FileDescriptor* file = nullptr;
  if (request.has_file_by_filename()) file = pool.FindFileByName(request.file_by_filename());
  if (request.has_file_containing_symbol())
    file = pool.FindFileContainingSymbol(request.file_containing_symbol());

  if (file != nullptr) {
    std::set<const FileDescriptor*> added;
    add_file(*file, added, response);
  } else if (request.has_list_services()) {
    for (const auto* service : services)
      response.mutable_list_services_response()->add_service()->set_name(service->full_name());
  } else if (const auto* type = pool.FindMessageTypeByName(request.all_extension_numbers_of_type())) {
    response.mutable_all_extension_numbers_response()->set_base_type_name(type->full_name());  // It has none.
  } else {
    response.mutable_error_response()->set_error_code(grpc::NOT_FOUND);
    response.mutable_error_response()->set_error_message("no such file, symbol or extension");
  }
  return response;
}

void read_question(Call& call, const ServiceList& services) {
  call.read([&call, &services](grpc::ByteBuffer* bytes) {
    if (bytes == nullptr) return call.finish(grpc::Status::OK);
    ServerReflectionRequest request;
    if (call.parse(bytes, request)) call.write(reflect(request, services));
  });
}

}  // namespace

const google::protobuf::ServiceDescriptor& reflection_service() {
  return *ServerReflectionRequest::descriptor()->file()->service(0);
}

// The next question is read once the last answer has gone, so a caller who does not read costs one answer.
void serve_reflection(const CallPtr& call, const ServiceList& services) {
  call->on_drained([&asked = *call, &services] { read_question(asked, services); });
  read_question(*call, services);
}

}  // namespace wilco::control
