#include "clients/bench/fanout/command.h"

#include <fmt/core.h>
#include <sys/prctl.h>

#include <CLI/CLI.hpp>

#include "clients/bench/common/failure.h"
#include "clients/bench/fanout/experiments.h"
#include "clients/bench/fanout/mumble_side.h"
#include "libs/loop/descriptors.h"
#include "libs/model/limits.h"

namespace wilco::bench {
namespace {

struct FanoutOptions {
  std::string workload;
  std::string peer;
  std::string path = "socket";
  std::string credentials;
  std::uint64_t seed = 1;
  std::uint32_t size = 0;
  std::uint32_t max_size = 0;
  std::uint32_t junk = 0;
  double seconds = 2;
  int rounds = 5;
  bool capacity = false;
  bool overload = false;
  bool random_phases = false;
  std::uint32_t idle_clients = 10'000;
  std::uint32_t joining_clients = 2000;
  bool json = false;
};

// Takes one core for the load, and returns another for the servers.
int divide_cpus() {
  const std::vector<int> cpus = usable_cpus();
  if (cpus.size() < 2) fmt::print(stderr, "warning: the server and the load share the only core\n");
  pin_this_thread(cpus.front());
  prctl(PR_SET_TIMERSLACK, 1);
  return cpus.back();
}

std::uint32_t largest_size(const Workload& workload, const FanoutOptions& options) {
  if (options.max_size != 0) return options.max_size;
  if (workload.is_one_room())
    return static_cast<std::uint32_t>(model::Limits{}.sessions_per_room) - workload.nets[0].talkers;
  // Mumble's players take two descriptors each.
  return static_cast<std::uint32_t>(std::min<std::size_t>(loop::raise_descriptor_limit(), 100'000) * 9 / 20 /
                                    workload.room_size);
}

void add_capacity(Report& report, WilcoSide& wilco, std::unique_ptr<Side> peer, const TrialPlan& plan,
                  const FanoutOptions& options) {
  const std::uint32_t usual = report[plan.workload.is_one_room() ? "listeners" : "rooms"];
  const std::uint32_t largest = largest_size(plan.workload, options);
  std::optional<Capacity> theirs;
  if (peer) {
    wilco.resize(0);
    fmt::print(stderr, "Mumble's capacity:\n");
    theirs = find_capacity(*peer, plan, usual, largest);
    peer.reset();
  }
  fmt::print(stderr, "Wilco's capacity:\n");
  const Capacity ours = find_capacity(wilco, plan, theirs ? std::max(theirs->size, 1U) : usual, largest);
  if (is_interrupted()) return;
  report["capacity"] = ours.size;
  report["capacity_limited_by"] = ours.size == largest     ? "max-size"
                                  : ours.generator_limited ? "load generator"
                                                           : "server";
  if (ours.size > 0 && wilco.cpu_time())
    report["cpu_percent_at_capacity"] = 100 * *ours.trials.at(ours.size).server_cpu;
  if (theirs && theirs->size > 0) {
    report["peer_capacity"] = theirs->size;
    report["peer_capacity_limited_by"] = theirs->generator_limited ? "load generator" : "server";
    report["capacity_ratio"] = static_cast<double>(ours.size) / theirs->size;
    report["delay_p99_ms_at_peer_capacity"] = ours.trials.at(theirs->size).delay_p99_ms;
    report["peer_trials"] = to_report(*theirs);
  }
  report["trials"] = to_report(ours);
  if (options.overload && ours.size > 0 && !is_interrupted()) report["overload"] = measure_overload(wilco, plan, ours);
}

void run_fanout(const FanoutOptions& options) {
  const Workload& workload = workload_named(options.workload);
  if (workload.never_stops && !options.peer.empty()) {
    fmt::print(stderr, "Mumble has no cap on talkers, so open-mic is compared with battle instead\n");
  }
  if (options.overload && workload.is_one_room())
    throw std::runtime_error("--overload needs a workload of many rooms");
  catch_interrupts();
  const int cpu = divide_cpus();
  const TrialPlan plan{workload, options.seed, options.random_phases,
                       std::chrono::round<Duration>(std::chrono::duration<double>(options.seconds))};
  const std::uint32_t size = options.size != 0 ? options.size : workload.usual_size;
  const bool is_local = options.credentials.empty();
  const auto wilco = is_local ? std::make_unique<WilcoSide>(workload, cpu)
                              : std::make_unique<WilcoSide>(
                                    workload, or_throw(config::load_credentials(options.credentials)));
  std::unique_ptr<Side> peer;
  if (!options.peer.empty() && !workload.never_stops) peer = std::make_unique<MumbleSide>(workload, cpu);

  Report report{{"workload", workload.name}, {"path", options.path}, {"seed", options.seed}};
  report.update(measure_cost(*wilco, peer.get(), plan, size, options.rounds));
  if (workload.never_stops && is_local) {
 wilco->resize(0);
    const TrialPlan capped{workload_named("battle"), plan.seed, plan.random_phases, plan.length};
    WilcoSide battle(capped.workload, cpu);
    const double battle_cpu = measure_cost(battle, nullptr, capped, size, options.rounds)["cpu_percent"];
    report["cpu_over_battle"] = report["cpu_percent"].get<double>() / battle_cpu;
 wilco->resize(workload.players(size));
  }
  if (options.junk != 0) report["under_junk"] = measure_flood(*wilco, plan, options.junk);
  if ((options.capacity || options.overload) && !is_interrupted()) add_capacity(report, *wilco, std::move(peer), plan, options);
  print(report, options.json);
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
  fanout.add_option("--path", options->path, "How the relay sends")->check(CLI::IsMember({"socket"}));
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
  auto* junk = fanout.add_option("--junk", options->junk, "Then send the relay this many bad packets a second")->check(CLI::Range(1000, 1'000'000));
  fanout.add_option("--credentials", options->credentials, "Load a running deployment, with its game.yaml")
      ->excludes(vs, overload, junk);
  fanout.callback([options] { run_fanout(*options); });

  CLI::App& sessions =
      *app.add_subcommand("sessions", "What silent clients cost a relay, and a rush of new ones");
  sessions.add_option("--idle", options->idle_clients)->check(CLI::Range(1, 100'000))->capture_default_str();
  sessions.add_option("--joining", options->joining_clients)
      ->check(CLI::Range(1, 50'000))
      ->capture_default_str();
  sessions.callback([options] {
    print(measure_sessions(divide_cpus(), options->idle_clients, options->joining_clients, options->seed),
          options->json);
  });

  for (CLI::App* command : {&fanout, &sessions}) {
    command->add_option("--seed", options->seed, "Picks talkers and phases")->capture_default_str();
    command->add_flag("--json", options->json, "Print one JSON object");
  }
}

}  // namespace wilco::bench
