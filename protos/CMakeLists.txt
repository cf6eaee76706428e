wilco_skip_if_client_only()
find_package(Protobuf REQUIRED)

# Messages only. libs/rpc finds each method from its descriptor, so C++ needs no generated stubs.
file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} wilco/v1/*.proto grpc/*/*/*.proto)
list(TRANSFORM protos REPLACE "\\.proto$" ".pb.cc" OUTPUT_VARIABLE sources)
list(TRANSFORM protos REPLACE "\\.proto$" ".pb.h" OUTPUT_VARIABLE headers)
add_custom_command(
  OUTPUT ${sources} ${headers}
  COMMAND protobuf::protoc --cpp_out=${CMAKE_CURRENT_BINARY_DIR} -I. ${protos}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${protos})

add_library(wilco_protos STATIC ${sources})
set_target_properties(wilco_protos PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(wilco_protos PRIVATE -w $<$<CONFIG:Release>:-O1>)
target_include_directories(wilco_protos SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(wilco_protos PUBLIC protobuf::libprotobuf)
