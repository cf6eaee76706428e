#pragma once

// Parts of requests, as the core takes them.

#include <google/protobuf/field_mask.pb.h>

#include "libs/rpc/convert.h"
#include "services/control/core/formations.h"
#include "services/control/core/sessions.h"

namespace wilco::control {

Result<WallTime> time_from(const google::protobuf::Timestamp& time, std::string_view field);
Result<SessionSpec> spec_from(const v1::Session& session);
Result<std::vector<SessionSpec>> specs_from(const rpc::Repeated<v1::Session>& sessions);
Result<std::vector<FormationSpec>> specs_from(const rpc::Repeated<v1::Formation>& formations);

// With no paths, the fields that the session has.
Result<SessionMask> mask_from(const google::protobuf::FieldMask& mask, const v1::Session& session);

// The `nets` of a request in which they are optional.
template <typename Request>
Result<std::optional<model::NetTable>> table_in(const Request& request) {
  if (!request.has_nets()) return std::optional<model::NetTable>();
  auto nets = rpc::from_proto(request.nets().nets());
  WILCO_TRY(nets);
  return std::optional(*std::move(nets));
}

}  // namespace wilco::control
