#pragma once

// The API's shared types, to and from the model's.

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "libs/model/feed.h"
#include "libs/model/report.h"
#include "wilco/v1/types.pb.h"

namespace wilco::rpc {

template <typename T>
using Repeated = google::protobuf::RepeatedPtrField<T>;

inline std::vector<std::string> to_vector(const Repeated<std::string>& texts) {
  return {texts.begin(), texts.end()};
}
inline void assign(Repeated<std::string>& out, const std::vector<std::string>& texts) {
  out.Assign(texts.begin(), texts.end());
}

// These fill in defaults and refuse unknown enum values. They do not check ranges.
Result<model::NetTable> from_proto(const Repeated<v1::Net>& nets);
Result<model::Formation> from_proto(const v1::Formation& formation);
model::Vec3 from_proto(const v1::Position& position);
model::LinkQuality from_proto(const v1::LinkQuality& quality);

void to_proto(const model::NetTable& nets, Repeated<v1::Net>& out);
void to_proto(const model::Formation& formation, v1::Formation& out);
void to_proto(const model::Vec3& position, v1::Position& out);
void to_proto(const model::LinkQuality& quality, v1::LinkQuality& out);
void to_proto(std::chrono::system_clock::time_point time, google::protobuf::Timestamp& out);

}  // namespace wilco::rpc
