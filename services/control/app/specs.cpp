#include "services/control/app/specs.h"

#include <fmt/format.h>

#include <algorithm>

#include "libs/model/text.h"

namespace wilco::control {
namespace {

// In the order of SessionField.
constexpr std::array<std::string_view, kSessionFieldCount> kSessionPaths{
    "callsign", "team",    "position",        "formation",   "transmit_nets",
    "priority", "monitor", "blocked_players", "private_nets"};

SessionMask fields_present(const v1::Session& session) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  v1::Session::GetReflection()->ListFields(session, &fields);
  SessionMask mask;
  for (const auto* field : fields) {
    const auto* found = std::ranges::find(kSessionPaths, field->name());
    if (found != kSessionPaths.end()) mask.set(found - kSessionPaths.begin());
  }
  return mask;
}

}  // namespace

Result<WallTime> time_from(const google::protobuf::Timestamp& time, std::string_view field) {
  constexpr std::int64_t kYear2200 = 7'258'118'400;
  if (time.seconds() < 0 || time.seconds() >= kYear2200) {
    return invalid_argument(fmt::format("{} must be from 1970 to 2199", field));
  }
  return WallTime(std::chrono::seconds(time.seconds()) + Duration(time.nanos()));
}

Result<SessionSpec> spec_from(const v1::Session& session) {
  SessionSpec spec{.session = {.player = session.player(),
                               .callsign = session.callsign(),
                               .team = session.team(),
                               .formation = session.formation(),
                               .priority = session.priority(),
                               .monitor = session.monitor(),
                               .blocked_players = rpc::to_vector(session.blocked_players())},
                   .private_nets = rpc::to_vector(session.private_nets())};
  if (session.has_position()) spec.session.coordinates = rpc::from_proto(session.position());
  if (session.has_transmit_nets()) spec.session.transmit_nets = rpc::to_vector(session.transmit_nets().ids());
  if (session.has_position_time()) {
    const auto time = time_from(session.position_time(), "position_time");
    WILCO_TRY(time);
    spec.position_time = *time;
  }
  return spec;
}

Result<std::vector<SessionSpec>> specs_from(const rpc::Repeated<v1::Session>& sessions) {
  std::vector<SessionSpec> specs;
  for (const v1::Session& session : sessions) {
    auto spec = spec_from(session);
    WILCO_TRY(spec);
    specs.push_back(*std::move(spec));
  }
  return specs;
}

Result<std::vector<FormationSpec>> specs_from(const rpc::Repeated<v1::Formation>& formations) {
  std::vector<FormationSpec> specs;
  for (const v1::Formation& sent : formations) {
    auto formation = rpc::from_proto(sent);
    WILCO_TRY(formation);
    specs.push_back({*std::move(formation), rpc::to_vector(sent.members())});
  }
  return specs;
}

Result<SessionMask> mask_from(const google::protobuf::FieldMask& mask, const v1::Session& session) {
  if (mask.paths().empty()) return fields_present(session);
  SessionMask fields;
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

}  // namespace wilco::control
