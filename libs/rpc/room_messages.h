#pragma once

// The API's sessions and formations, to and from the types on which the rules of a room act.

#include <google/protobuf/field_mask.pb.h>

#include "libs/room/departures.h"
#include "libs/room/formations.h"
#include "libs/room/sessions.h"
#include "libs/rpc/convert.h"
#include "wilco/v1/game.pb.h"

namespace wilco::rpc {

// For max_response_bytes: this project's clients have no receive limit.
inline constexpr std::uint32_t kAnyResponseBytes = std::numeric_limits<std::int32_t>::max();

// These leave out the private nets, the position's time and the status.
model::Session from_proto(const v1::Session& session);
void to_proto(const model::Session& session, v1::Session& out);

Result<std::vector<room::FormationSpec>> from_proto(const Repeated<v1::Formation>& formations);

std::vector<room::PlayerHistory> histories_in(const v1::Restore& restore);

// In the order of SessionField.
inline constexpr std::array<std::string_view, room::kSessionFieldCount> kSessionPaths{
    "callsign", "team",    "position",        "formation",   "transmit_nets",
    "priority", "monitor", "blocked_players", "private_nets"};

// With no paths, the fields that the session has.
Result<room::SessionMask> mask_from(const google::protobuf::FieldMask& mask, const v1::Session& session);

// The `nets` of a request in which they are optional.
template <typename Request>
Result<std::optional<model::NetTable>> table_in(const Request& request) {
  if (!request.has_nets()) return std::optional<model::NetTable>();
  auto nets = from_proto(request.nets().nets());
  WILCO_TRY(nets);
  return std::optional(*std::move(nets));
}

}  // namespace wilco::rpc
