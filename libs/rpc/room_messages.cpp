#include "libs/rpc/room_messages.h"

#include <fmt/format.h>

#include <algorithm>

#include "libs/model/text.h"

namespace wilco::rpc {
namespace {

room::SessionMask fields_present(const v1::Session& session) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  v1::Session::GetReflection()->ListFields(session, &fields);
  room::SessionMask mask;
  for (const auto* field : fields) {
    const auto* found = std::ranges::find(kSessionPaths, field->name());
    if (found != kSessionPaths.end()) mask.set(found - kSessionPaths.begin());
  }
  return mask;
}

}  // namespace

model::Session from_proto(const v1::Session& session) {
  model::Session out{.player = session.player(),
                     .callsign = session.callsign(),
                     .team = session.team(),
                     .formation = session.formation(),
                     .has_position = session.has_position(),
                     .priority = session.priority(),
                     .monitor = session.monitor(),
                     .blocked_players = to_vector(session.blocked_players())};
  if (session.has_position()) out.coordinates = from_proto(session.position());
  if (session.has_transmit_nets()) out.transmit_nets = to_vector(session.transmit_nets().ids());
  return out;
}

void to_proto(const model::Session& session, v1::Session& out) {
  out.set_player(session.player);
  out.set_callsign(session.callsign);
  out.set_team(session.team);
  if (session.coordinates) to_proto(*session.coordinates, *out.mutable_position());
  out.set_formation(session.formation);
  if (session.transmit_nets) assign(*out.mutable_transmit_nets()->mutable_ids(), *session.transmit_nets);
  out.set_priority(session.priority);
  out.set_monitor(session.monitor);
  assign(*out.mutable_blocked_players(), session.blocked_players);
}

Result<std::vector<room::FormationSpec>> from_proto(const Repeated<v1::Formation>& formations) {
  std::vector<room::FormationSpec> specs;
  for (const v1::Formation& sent : formations) {
    auto formation = from_proto(sent);
    WILCO_TRY(formation);
    specs.push_back({*std::move(formation), to_vector(sent.members())});
  }
  return specs;
}

std::vector<room::PlayerHistory> histories_in(const v1::Restore& restore) {
  std::vector<room::PlayerHistory> histories;
  for (const v1::PlayerHistory& sent : restore.histories()) {
    histories.push_back(
        {{"", sent.player(), sent.team(), to_vector(sent.anchors()), to_vector(sent.new_nets())},
         to_vector(sent.private_nets())});
  }
  return histories;
}

Result<room::SessionMask> mask_from(const google::protobuf::FieldMask& mask, const v1::Session& session) {
  if (mask.paths().empty()) return fields_present(session);
  room::SessionMask fields;
  for (const std::string& path : mask.paths()) {
    const auto* found = std::ranges::find(kSessionPaths, path);
    if (path == "*") {
      fields.set();
    } else if (found != kSessionPaths.end()) {
      fields.set(found - kSessionPaths.begin());
    } else {
      return invalid_argument(fmt::format("update_mask: {} is not one of {}", model::quoted(path),
                                          fmt::join(kSessionPaths, ", ")));
    }
  }
  return fields;
}

}  // namespace wilco::rpc
