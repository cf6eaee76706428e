#include "clients/bench/fanout/command.h"

#include <fmt/core.h>
#include <sys/prctl.h>

#include <CLI/CLI.hpp>

#include "clients/bench/common/cpus.h"
#include "clients/bench/fanout/experiments.h"
#include "clients/bench/fanout/mumble_side.h"
#include "libs/loop/descriptors.h"
#include "libs/model/limits.h"
#include "libs/model/result.h"

namespace wilco::bench {
namespace {

struct FanoutOptions {
  std::string workload;
  std::string peer;
  std::string path = "socket";
  std::string credentials;
  std::vector<std::uint64_t> seeds{1};
  std::uint32_t size = 0;
  std::uint32_t max_size = 0;
  std::uint32_t junk = 0;
  double seconds = 2;
  int rounds = 3;
  bool veth = false;
  bool capacity = false;
  bool overload = false;
  bool random_phases = false;
  std::uint32_t idle_clients = 10'000;
  std::uint32_t joining_clients = 2000;
  bool json = false;
};

// Takes one core for the load, and gives another to the servers.
Site make_site(bool with_veth) {
  const std::vector<int> cpus = usable_cpus();
  if (cpus.size() < 2) fmt::print(stderr, "warning: the server and the load share the only core\n");
  pin_this_thread(cpus.front());
  prctl(PR_SET_TIMERSLACK, 1);
  return with_veth ? across_a_veth(cpus.front(), cpus.back()) : Site{cpus.back()};
}

std::uint32_t largest_size(const Workload& workload, const FanoutOptions& options, bool share_a_socket) {
  if (options.max_size != 0) return options.max_size;
  if (workload.is_one_room())
    return static_cast<std::uint32_t>(model::Limits{}.sessions_per_room) - workload.nets[0].talkers;
  constexpr std::size_t kMostPlayers = 45'000;
  // Otherwise a player may take two descriptors.
  const std::size_t players = share_a_socket ? kMostPlayers : loop::raise_descriptor_limit() * 9 / 20;
  return static_cast<std::uint32_t>(std::min(players, kMostPlayers) / workload.room_size);
}

// One seed's plan and findings.
struct Run {
  TrialPlan plan;
  Report report;
  std::optional<Capacity> theirs;
};

// Each seed's search begins where the last ended.
void add_peer_capacity(std::vector<Run>& runs, Side& peer, std::uint32_t size, std::uint32_t largest) {
  for (Run& run : runs) {
    fmt::print(stderr, "Mumble's capacity, seed {}:\n", run.plan.seed);
    const Capacity theirs = find_capacity(peer, run.plan, size, largest);
    if (is_interrupted() || theirs.size == 0) return;
    size = theirs.size;
    run.report["peer_capacity"] = size;
    run.report["peer_capacity_limited_by"] = theirs.generator_limited ? "load generator" : "server";
    run.report["peer_trials"] = to_report(theirs);
    run.theirs = theirs;
  }
}

void add_capacity(std::vector<Run>& runs, WilcoSide& wilco, std::uint32_t size, std::uint32_t largest,
                  bool overload) {
  if (runs.front().theirs) size = runs.front().theirs->size;
  for (Run& run : runs) {
    fmt::print(stderr, "Wilco's capacity, seed {}:\n", run.plan.seed);
    Capacity ours = find_capacity(wilco, run.plan, size, largest);
    if (is_interrupted()) return;
    Report& report = run.report;
    report["capacity"] = ours.size;
    if (ours.size == 0) continue;
    size = ours.size;
    report["capacity_limited_by"] = size == largest          ? "max-size"
                                    : ours.generator_limited ? "load generator"
                                                             : "server";
    if (wilco.cpu_time()) report["cpu_percent_at_capacity"] = 100 * *ours.trials.at(size).server_cpu;
    if (run.theirs) {
      const std::uint32_t their_size = run.theirs->size;
      if (!ours.trials.contains(their_size)) ours.trials[their_size] = try_size(wilco, run.plan, their_size);
      report["capacity_ratio"] = static_cast<double>(size) / their_size;
      report["delay_p99_ms_at_peer_capacity"] = ours.trials.at(their_size).delay_p99_ms;
    }
    report["trials"] = to_report(ours);
    if (overload) report["overload"] = measure_overload(wilco, run.plan, ours);
  }
}

void compare_with_battle(std::vector<Run>& runs, const Deployment::Options& servers, std::uint32_t size,
                         int rounds) {
  const Workload& workload = workload_named("battle");
  WilcoSide battle(workload, servers);
  for (Run& run : runs) {
    const TrialPlan plan{workload, run.plan.seed, run.plan.random_phases, run.plan.length};
    const double battle_cpu = measure_cost(battle, nullptr, plan, size, rounds)["cpu_percent"];
    run.report["cpu_over_battle"] = run.report["cpu_percent"].get<double>() / battle_cpu;
  }
}

void run_fanout(const FanoutOptions& options) {
  const Workload& workload = workload_named(options.workload);
  if (workload.never_stops && !options.peer.empty()) {
    fmt::print(stderr, "Mumble has no cap on talkers, so open-mic is compared with battle instead\n");
  }
  if (options.overload && workload.is_one_room())
    throw std::runtime_error("--overload needs a workload of many rooms");
  catch_interrupts();
  const bool by_xdp = options.path == "xdp";
  Deployment::Options servers{make_site(options.veth || by_xdp)};
  if (by_xdp) servers.relay_flags = {"--xdp", servers.site.interface};
  const std::uint32_t size = options.size != 0 ? options.size : workload.usual_size;
  const bool is_local = options.credentials.empty();
  const auto wilco = is_local ? std::make_unique<WilcoSide>(workload, servers)
                              : std::make_unique<WilcoSide>(
                                    workload, or_throw(config::load_credentials(options.credentials)));
  std::unique_ptr<Side> peer;
  if (!options.peer.empty() && !workload.never_stops)
    peer = std::make_unique<MumbleSide>(workload, servers.site);

  std::vector<Run> runs;
  for (const std::uint64_t seed : options.seeds) {
    const Duration length = std::chrono::round<Duration>(std::chrono::duration<double>(options.seconds));
    Run& run = runs.emplace_back(Run{{workload, seed, options.random_phases, length},
                                     {{"workload", workload.name},
                                      {"path", options.path},
                                      {"network", servers.site.network ? "veth" : "loopback"},
                                      {"seed", seed}}});
    run.report.update(measure_cost(*wilco, peer.get(), run.plan, size, options.rounds));
    if (options.junk != 0) run.report["under_junk"] = measure_flood(*wilco, run.plan, options.junk);
    if (is_interrupted()) break;
  }
  wilco->resize(0);
  if (workload.never_stops && is_local) compare_with_battle(runs, servers, size, options.rounds);
  if (options.capacity || options.overload) {
    const std::uint32_t peers_largest = largest_size(workload, options, false);
    if (peer) add_peer_capacity(runs, *peer, std::min(size, peers_largest), peers_largest);
    peer.reset();
    const std::uint32_t largest = largest_size(workload, options, static_cast<bool>(servers.site.network));
    add_capacity(runs, *wilco, std::min(size, largest), largest, options.overload);
  }
  for (Run& run : runs) {
    if (is_interrupted()) run.report["interrupted"] = true;
    print(run.report, options.json);
  }
}

}  // namespace

void add_fanout_commands(CLI::App& app) {
  const auto options = std::make_shared<FanoutOptions>();
  std::vector<std::string> names;
  for (const Workload& workload : workloads()) names.push_back(workload.name);

  CLI::App& fanout =
      *app.add_subcommand("fanout", "What carrying voice costs a relay, and how much one core carries");
  fanout.add_option("--workload", options->workload)->required()->check(CLI::IsMember(names));
  auto* vs =
      fanout.add_option("--vs", options->peer, "Measure this server too")->check(CLI::IsMember({"mumble"}));
  auto* path = fanout.add_option("--path", options->path, "How the relay sends; xdp implies --veth")
                   ->check(CLI::IsMember({"socket", "xdp"}));
  auto* veth =
      fanout.add_flag("--veth", options->veth, "Put the servers and the players in two network namespaces");
  fanout.add_option("--size", options->size, "Rooms, or a crowd's listeners")->check(CLI::Range(1, 20'000));
  fanout.add_option("--seconds", options->seconds, "Of each trial")
      ->check(CLI::Range(0.5, 3600.0))
      ->capture_default_str();
  fanout.add_option("--rounds", options->rounds, "Trials of each server for its cost")
      ->check(CLI::Range(1, 99))
      ->capture_default_str();
  fanout.add_flag("--capacity", options->capacity, "Also search for the largest size that is carried");
  fanout.add_option("--max-size", options->max_size, "Where that search stops")->check(CLI::Range(1, 20'000));
  auto* overload = fanout.add_flag("--overload", options->overload, "Then offer twice that size");
  fanout.add_flag("--random-phases", options->random_phases,
                  "Talkers ignore the relay's beat, which the SDK follows");
  auto* junk =
      fanout.add_option("--junk", options->junk, "Then send the relay this many bad packets a second")
          ->check(CLI::Range(1000, 1'000'000));
  fanout.add_option("--credentials", options->credentials, "Load a running deployment, with its game.yaml")
      ->excludes(vs, path, veth, overload, junk);
  fanout.callback([options] { run_fanout(*options); });

  CLI::App& sessions =
      *app.add_subcommand("sessions", "What silent clients cost a relay, and a rush of new ones");
  sessions.add_option("--idle", options->idle_clients)->check(CLI::Range(1, 100'000))->capture_default_str();
  sessions.add_option("--joining", options->joining_clients)
      ->check(CLI::Range(1, 50'000))
      ->capture_default_str();
  sessions.callback([options] {
    const Site site = make_site(false);
    for (const std::uint64_t seed : options->seeds) {
      print(measure_sessions(site, options->idle_clients, options->joining_clients, seed), options->json);
    }
  });

  for (CLI::App* command : {&fanout, &sessions}) {
    command->add_option("--seed", options->seeds, "Picks talkers and phases; each of several gives a report")
        ->capture_default_str();
    command->add_flag("--json", options->json, "Print each report as a line of JSON");
  }
}

}  // namespace wilco::bench
