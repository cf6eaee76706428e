#include "clients/bench/fanout/workload.h"

#include <algorithm>

namespace wilco::bench {
namespace {

std::uint32_t whole_room(std::uint32_t /*seat*/) { return 0; }

NetPlan to_all(std::uint32_t talkers, std::uint32_t max_talkers = 4) {
  model::Net net = model::make_net("all", model::NetKind::kGlobal);
  net.max_talkers = max_talkers;
  return {net, talkers, talkers, whole_room};
}

std::vector<NetPlan> on_default_nets() {
  const model::NetTable nets = model::default_nets();
  return {{nets[0], 2, 1, team_of},
          {nets[1], 8, 1, flight_of},
          {nets[2], 1, 1, whole_room},
          {nets[3], 4, 1, dogfight_of}};
}

}  // namespace

std::uint32_t team_of(std::uint32_t seat) { return seat / 64; }
std::uint32_t flight_of(std::uint32_t seat) { return seat / 4; }
// Two flights of each team, within range of each other and of nobody else.
std::uint32_t dogfight_of(std::uint32_t seat) { return seat % 64 / 8; }

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> all{
      {"battle", 128, 4, {to_all(4)}},
      {"squads", 5, 200, {to_all(1)}},
      {"crowd", 0, 200, {to_all(10, 10)}},
      {.name = "mixed", .room_size = 128, .usual_size = 5, .nets = on_default_nets(), .flies = true},
      {.name = "open-mic", .room_size = 128, .usual_size = 4, .nets = {to_all(128)}, .never_stops = true},
  };
  return all;
}

const Workload& workload_named(std::string_view name) {
  return *std::ranges::find(workloads(), name, &Workload::name);
}

}  // namespace wilco::bench
