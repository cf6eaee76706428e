#include <CLI/CLI.hpp>

#include "clients/bench/scale/measures.h"

namespace wilco::bench {

void time_programs(World& world, Timings& timings) {
  Deployment& servers = world.servers();
  const std::vector<std::pair<std::string, Job>> commands{{"session admit big ann", Job::kSame},
                                                          {"mute big ann", Job::kSame},
                                                          {"relay list", Job::kSame},
                                                          {"audit", Job::kSame},
                                                          {"status", Job::kInProportion},
                                                          {"status big", Job::kInProportion},
                                                          {"session list big", Job::kInProportion},
                                                          {"-o json session list big", Job::kInProportion},
                                                          {"formation list big", Job::kInProportion},
                                                          {"net list --room big", Job::kInProportion},
                                                          {"room list", Job::kInProportion},
                                                          {"bans", Job::kInProportion}};
  for (const auto& command : commands) {
    timings.add("wilcoctl " + command.first, command.second, 5,
                [&](int /*run*/) { servers.run_wilcoctl(CLI::detail::split(command.first, ' ')); });
  }

  timings.add("scrape control", Job::kSame, 21,
              [&](int /*run*/) { servers.control_metric("wilco_control_sessions"); });
  timings.add("scrape a relay", Job::kSame, 21,
              [&](int /*run*/) { servers.relay_metric("wilco_relay_sessions"); });

  // Each ends when a write has been applied, and so the relay has every room.
  const auto restart = [&](const char* what, void (Deployment::*kill_and_start)()) {
    timings.add(what, Job::kInProportion, 3, [&](int run) {
      (servers.*kill_and_start)();
      world.call("MutePlayer", {{"room", World::kRoom}, {"player", World::player(50 + run)}});
    });
  };
  restart("restart control", &Deployment::restart_control);
  restart("restart a relay", &Deployment::restart_relay);
}

}  // namespace wilco::bench
