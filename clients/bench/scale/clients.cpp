#include "clients/bench/fanout/traffic.h"
#include "clients/bench/fanout/wilco_side.h"
#include "clients/bench/scale/measures.h"
#include "wilco/v1/admin.pb.h"

namespace wilco::bench {

void time_clients(int factor, Timings& timings) {
  const Workload& battle = workload_named("battle");
  const std::uint32_t players = battle.players(3 * static_cast<std::uint32_t>(factor));
  WilcoSide wilco(battle, {.relay_flags = {"--name=first"}});
  Deployment& servers = wilco.deployment();
  rpc::ControlClient admin(servers.credentials("admin"));
  const auto wait_for_connections = [&](std::uint64_t each) {
    idle_until(wilco, [&] { return wilco.connections() >= each * players; });
  };

  wilco.game().admit(players);
  timings.add("all clients join at once", Job::kInProportion, 1, [&](int /*run*/) {
    wilco.start_joining(players);
    wait_for_connections(1);
  });
  const auto next_relay_is = [&](const std::string& name) {
    return [&, name](int /*run*/) {
      servers.add_relay(name);
      idle_for(wilco, std::chrono::seconds(2));
    };
  };
  timings.add(
      "drain, until all have moved", Job::kInProportion, 1,
      [&](int /*run*/) {
        or_throw(admin.call<v1::DrainRelayResponse>(*World::request("DrainRelay", {{"name", "first"}})));
        wait_for_connections(2);
      },
      next_relay_is("second"));
  timings.add(
      "failover, until all are back", Job::kInProportion, 1,
      [&](int /*run*/) {
        servers.keep_only_the_newest_relay();
        wait_for_connections(3);
      },
      next_relay_is("third"));
}

}  // namespace wilco::bench
