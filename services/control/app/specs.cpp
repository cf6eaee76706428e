#include "services/control/app/specs.h"

#include <fmt/format.h>

#include "libs/model/text.h"
#include "services/control/core/budget.h"

namespace wilco::control {

Result<WallTime> time_from(const google::protobuf::Timestamp& time, std::string_view field) {
  constexpr std::int64_t kYear2200 = 7'258'118'400;
  if (time.seconds() < 0 || time.seconds() >= kYear2200) {
    return invalid_argument(fmt::format("{} must be from 1970 to 2199", field));
  }
  return WallTime(std::chrono::seconds(time.seconds()) + Duration(time.nanos()));
}

Result<SessionSpec> spec_from(const v1::Session& session) {
  SessionSpec spec{.session = rpc::from_proto(session),
                   .private_nets = rpc::to_vector(session.private_nets())};
  if (session.has_position_time()) {
    const auto time = time_from(session.position_time(), "position_time");
    WILCO_TRY(time);
    spec.position_time = *time;
  }
  return spec;
}

Result<std::vector<SessionSpec>> specs_from(const World& world, const rpc::Repeated<v1::Session>& sessions) {
  const std::size_t most = world.options.limits.sessions_per_room;
  if (std::cmp_greater(sessions.size(), most))
    return limit_reached("the room's sessions", most, "--max-sessions-per-room");
  std::vector<SessionSpec> specs;
  for (const v1::Session& session : sessions) {
    auto spec = spec_from(session);
    WILCO_TRY(spec);
    specs.push_back(*std::move(spec));
  }
  return specs;
}

Status identify_caller(World& world, const v1::WriteSequence& sequence) {
  if (!sequence.caller_id().empty())
    WILCO_TRY(model::validate_id("sequence.caller_id", sequence.caller_id()));
  world.caller.caller_id = sequence.caller_id();
  return {};
}

}  // namespace wilco::control
