#pragma once

// Parts of requests, as the core takes them.

#include "libs/rpc/room_messages.h"
#include "services/control/core/sessions.h"
#include "services/control/core/write_counts.h"
#include "wilco/v1/game.pb.h"

namespace wilco::control {

Result<WallTime> time_from(const google::protobuf::Timestamp& time, std::string_view field);
Result<SessionSpec> spec_from(const v1::Session& session);
// It refuses more than a room can hold before it converts any.
Result<std::vector<SessionSpec>> specs_from(const World& world, const rpc::Repeated<v1::Session>& sessions);

Status identify_caller(World& world, const v1::WriteSequence& sequence);

// Runs `write()`, which returns a Status, as the program that the request names, and counts it.
Status write_in_sequence(World& world, const auto& request, const auto& write) {
  WILCO_TRY(identify_caller(world, request.sequence()));
  WILCO_TRY(write());
  count_write(world, request.room(), request.sequence().number());
  return {};
}

}  // namespace wilco::control
