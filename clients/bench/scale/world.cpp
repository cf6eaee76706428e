#include "clients/bench/scale/world.h"

#include <fmt/core.h>
#include <google/protobuf/util/json_util.h>

#include "libs/rpc/channel.h"
#include "libs/rpc/reflection.h"

namespace wilco::bench {
namespace {

Json sessions_from(int first, int count) {
  Json sessions;
  for (int number = first; number < first + count; ++number) sessions.push_back(World::session(number));
  return sessions;
}

}  // namespace

World::World(int factor)
    : factor_(factor),
      servers_({.control_flags = {"--max-sessions=10000000", "--max-rooms=1000000",
                                  "--max-sessions-per-room=1000000"},
                .relay_flags = {"--name=relay"}}),
      client_(servers_.credentials("admin")) {
  fill();
}

std::string World::player(int number) { return fmt::format("{:016x}", number * 0x9e3779b97f4a7c15U); }

Json World::session(int number) {
  return {{"player", player(number)},
          {"callsign", fmt::format("Hornet {}", number)},
          {"team", fmt::format("team-{}", number / 4 % 3)},
          {"formation", fmt::format("flight-{}", number / 4)},
          {"position", {{"x", number * 37 % 50'000}, {"y", number * 91 % 50'000}}}};
}

Json World::sessions() const { return sessions_from(0, room_size()); }

Json World::nets() const {
  Json nets;
  for (const char* kind : {"TEAM", "FLIGHT", "ATC", "PROXIMITY"})
    nets.push_back({{"id", fmt::format("net-{}", nets.size())}, {"kind", fmt::format("NET_KIND_{}", kind)}});
  nets.push_back({{"id", "party"}, {"kind", "NET_KIND_PRIVATE"}});
  for (int number = 0; number < room_size(); number += 2) nets.back()["members"].push_back(player(number));
  return {{"nets", nets}};
}

void World::fill() {
  for (int match = 0; match < 200 * factor_; ++match) {
    call("BatchAdmitSessions",
         {{"room", fmt::format("match-{}", match)}, {"sessions", sessions_from(1'000'000 + 50 * match, 50)}});
  }
  call("SetRoomState", {{"room", kRoom}, {"sessions", sessions()}, {"nets", nets()}});
  for (int i = 0; i < 500 * factor_; ++i) {
    const Json where =
        i % 2 == 0 ? Json{{"allRooms", true}} : Json{{"room", fmt::format("match-{}", i % 200)}};
    Json restriction{{"player", fmt::format("pest-{}", i)}, {"duration", "86400s"}};
    restriction.update(where);
    call("MutePlayer", restriction);
    call("BanPlayer", restriction);
  }
  for (int i = 0; i < 10 * factor_; ++i)
    call("CreateKey", {{"key", {{"id", fmt::format("studio-{}", i)}, {"role", "ROLE_GAME"}}}});
}

std::unique_ptr<rpc::Message> World::request(const std::string& method, const Json& fields) {
  auto message = rpc::new_message(google::protobuf::DescriptorPool::generated_pool()->FindMessageTypeByName(
      "wilco.v1." + method + "Request"));
  if (const auto parsed = google::protobuf::util::JsonStringToMessage(fields.dump(), message.get());
      !parsed.ok())
    throw std::runtime_error(method + ": " + parsed.ToString());
  return message;
}

void World::call(const rpc::Message& request) {
  const google::protobuf::MethodDescriptor& method = rpc::method_of(*request.GetDescriptor());
  const auto response = rpc::new_message(method.output_type());
  const Status status = client_.call(request, *response, std::chrono::minutes(1));
  if (!status.ok()) throw std::runtime_error(fmt::format("{}: {}", method.name(), status.error().message));
  if (rpc::is_pending(*response))
    throw std::runtime_error(fmt::format("{} came back pending", method.name()));
}

}  // namespace wilco::bench
