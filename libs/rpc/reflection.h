#pragma once

#include <google/protobuf/message.h>

#include <memory>

#include "wilco/v1/types.pb.h"

namespace wilco::rpc {

inline std::unique_ptr<google::protobuf::Message> new_message(const google::protobuf::Descriptor* type) {
  return std::unique_ptr<google::protobuf::Message>(
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

// Null in the response of a call that relays need not hear of.
inline const google::protobuf::FieldDescriptor* write_state_field(const google::protobuf::Message& response) {
  return response.GetDescriptor()->FindFieldByName("state");
}

inline bool is_pending(const google::protobuf::Message& response) {
  const auto* state = write_state_field(response);
  return state != nullptr &&
         response.GetReflection()->GetEnumValue(response, state) == v1::WRITE_STATE_PENDING;
}

}  // namespace wilco::rpc
