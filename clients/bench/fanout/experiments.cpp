#include "clients/bench/fanout/experiments.h"

#include <fmt/core.h>

#include <cmath>
#include <future>
#include <numeric>

#include "clients/bench/fanout/flood.h"
#include "clients/bench/fanout/traffic.h"
#include "libs/wire/packet.h"

namespace wilco::bench {
namespace {

using namespace std::chrono_literals;

// Of each figure. Counts of faults are added up.
Report median_of(const std::vector<Trial>& trials) {
  Report merged = to_report(trials.front());
  for (const auto& figure : merged.items()) {
    std::vector<double> values;
    values.reserve(trials.size());
    for (const Trial& trial : trials) values.push_back(to_report(trial)[figure.key()]);
    figure.value() =
        figure.value().is_number_integer() ? std::reduce(values.begin(), values.end()) : median(values);
  }
  return merged;
}

}  // namespace

// A machine's hiccup can fail any one trial, so a size that nearly passed has a second.
Trial try_size(Side& side, TrialPlan plan, std::uint32_t size) {
  plan.players = plan.workload.players(size);
  side.resize(plan.players);
  Trial trial = run_trial(side, plan);
  if (!trial.is_carried() && trial.delivered_share > 0.99) trial = run_trial(side, plan);
  fmt::print(stderr, "  size {}: {:.2f}% delivered, p99 {:.1f} ms\n", size, 100 * trial.delivered_share,
             trial.delay_p99_ms);
  return trial;
}

Report to_report(const Trial& trial) {
  Report report{{"frames_per_second", trial.frames_per_second},
                {"delivered_percent", 100 * trial.delivered_share},
                {"lost_frames", trial.lost_frames},
                {"wrong_frames", trial.wrong_frames},
                {"extra_clicks", trial.extra_streams},
                {"delay_p50_ms", trial.delay_p50_ms},
                {"delay_p99_ms", trial.delay_p99_ms},
                {"wire_bytes_per_frame", trial.wire_bytes_per_frame},
                {"frames_per_datagram", trial.frames_per_datagram},
                {"generator_cpu_percent", 100 * trial.generator_cpu}};
  if (trial.server_cpu) {
    report["cpu_percent"] = 100 * *trial.server_cpu;
    report["cpu_ns_per_frame"] = trial.cpu_ns_per_frame();
  }
  return report;
}

Report measure_cost(WilcoSide& wilco, Side* peer, const TrialPlan& plan, std::uint32_t size, int rounds) {
  std::vector<Side*> sides{&wilco};
  if (peer != nullptr) {
    sides.insert(sides.begin(), peer);
    while (size > 1 && !is_interrupted() && !try_size(*peer, plan, size).is_carried()) size = size * 3 / 4;
  }
  const std::uint32_t players = plan.workload.players(size);
  for (Side* side : sides) side->resize(players);

  std::map<Side*, std::vector<Trial>> trials;
  for (int round = 0; round == 0 || (round < rounds && !is_interrupted()); ++round) {
    TrialPlan own = plan;
    own.players = players;
    own.seed = plan.seed * 1000 + static_cast<std::uint64_t>(round);
    own.on_measuring = [&] { fmt::print(stderr, "  measuring round {} of {}\n", round + 1, rounds); };
    for (Side* side : sides) trials[side].push_back(run_trial(*side, own));
  }

  Report report{{plan.workload.is_one_room() ? "listeners" : "rooms", size}, {"players", players}};
  report.update(median_of(trials[&wilco]));
  report["transmissions"] =
      std::transform_reduce(trials[&wilco].begin(), trials[&wilco].end(), std::uint64_t{0}, std::plus<>(),
                            std::mem_fn(&Trial::transmissions));
  if (!wilco.cpu_time()) return report;
  report["relay_frames_per_datagram"] = wilco.deployment().relay_metric("wilco_relay_frames_out_total") /
                                        wilco.deployment().relay_metric("wilco_relay_datagrams_out_total");
  report["relay_xdp_percent"] = 100 * wilco.deployment().relay_metric("wilco_relay_xdp_datagrams_out_total") /
                                wilco.deployment().relay_metric("wilco_relay_datagrams_out_total");
  report["memory_bytes_per_session"] = wilco.grown_bytes().value() / wilco.players();
  if (peer == nullptr) return report;
  const Report theirs = median_of(trials[peer]);
  for (const auto& figure : theirs.items()) report["peer_" + figure.key()] = figure.value();
  report["peer_memory_bytes_per_session"] = peer->grown_bytes().value() / peer->players();
  report["cost_ratio"] = theirs["cpu_ns_per_frame"].get<double>() / report["cpu_ns_per_frame"].get<double>();
  return report;
}

Capacity find_capacity(Side& side, const TrialPlan& plan, std::uint32_t size, std::uint32_t largest) {
  Capacity capacity;
  std::uint32_t too_many = largest + 1;
  while (size > capacity.size && size < too_many && !is_interrupted()) {
    const Trial& trial = capacity.trials[size] = try_size(side, plan, size);
    if (trial.is_carried()) {
      capacity.size = size;
    } else {
      too_many = size;
      capacity.generator_limited = trial.generator_is_saturated();
    }
    if (too_many <= capacity.size * 1.05) break;
    if (too_many <= largest) {
      size = std::max((capacity.size + too_many) / 2, too_many * 7 / 8);
    } else {
      const double growth = std::clamp(1 / trial.server_cpu.value_or(0.5), 1.1, 2.0);
      size = std::min(static_cast<std::uint32_t>(std::ceil(size * growth)), largest);
    }
  }
  return capacity;
}

Report to_report(const Capacity& capacity) {
  Report rows = Report::array();
  for (const auto& [size, trial] : capacity.trials) {
    rows.push_back({{"size", size}, {"carried", trial.is_carried()}});
    rows.back().update(to_report(trial));
  }
  return rows;
}

Report measure_overload(WilcoSide& wilco, const TrialPlan& plan, const Capacity& capacity) {
  const auto is_full = [&] { return wilco.deployment().relay_metric("wilco_relay_worker_full") > 0; };
  wilco.resize(plan.workload.players(2 * capacity.size));
  const std::uint64_t connections = wilco.connections();

  // The scrape has a thread of its own, so that the talkers are not kept waiting.
  std::future<bool> was_full;
  TrialPlan watched = plan;
  watched.warm_up = 3s;
  watched.on_measuring = [&] { was_full = std::async(std::launch::async, is_full); };
  const Trial overloaded = run_trial(wilco, watched);
  Report report{{"share_of_capacity_delivered",
                 overloaded.frames_per_second / capacity.trials.at(capacity.size).frames_per_second},
                {"reported_full", was_full.get()},
                {"while_overloaded", to_report(overloaded)}};

  // A worker is busy, and so full, well short of its capacity: from there on its bundles grow instead.
  watched.players = plan.workload.players(std::max(capacity.size / 3, 1U));
  watched.warm_up = 4s;
  watched.burden_lifts_before = 1s;
  const Trial after = run_trial(wilco, watched);
  report["normal_one_second_after"] = after.is_carried() && !was_full.get();
  report["one_second_after"] = to_report(after);
  report["clients_dropped"] = wilco.connections() - connections + wilco.players() - wilco.connected_players();
  return report;
}

Report measure_flood(WilcoSide& wilco, const TrialPlan& plan, std::uint32_t packets_per_second) {
  ByteVector uplink;
  wilco.player(0).tap = [&](Bytes datagram) {
    if (wire::has_type(datagram, wire::PacketType::kUplink)) uplink.assign(datagram.begin(), datagram.end());
  };
  idle_until(wilco, [&] { return !uplink.empty(); });
  wilco.player(0).tap = nullptr;

  const Deployment& servers = wilco.deployment();
  const auto drops = [&] { return servers.relay_metric("wilco_relay_drops_total"); };
  const double drops_before = drops();
  const auto bytes_before = static_cast<double>(servers.relay().resident_bytes());
  const Time began = loop::now();
  const std::jthread flood = start_flood(wilco.game().token(0), uplink, packets_per_second);
  Report report = to_report(run_trial(wilco, plan));
  report["junk_dropped_per_second"] =
      (drops() - drops_before) / std::chrono::duration<double>(loop::now() - began).count();
  report["relay_memory_growth_bytes"] = static_cast<double>(servers.relay().resident_bytes()) - bytes_before;
  return report;
}

Report measure_sessions(const Site& site, std::uint32_t idle_clients, std::uint32_t joining_clients,
                        std::uint64_t seed) {
  const Workload& battle = workload_named("battle");
  Report report;
  {
    WilcoSide wilco(battle, {site});
    wilco.resize(idle_clients);
    idle_for(wilco, 2s);
    const Process& relay = wilco.deployment().relay();
    const Duration cpu_before = relay.cpu_time();
    const Time began = loop::now();
    // Swept evenly, the clients ping one by one, as real ones do.
    const Trial silence = run_trial(wilco, {.workload = battle, .length = 8s, .is_silent = true});
    report = {{"idle_clients", wilco.connected_players()},
              {"idle_relay_cpu_percent", 100.0 * (relay.cpu_time() - cpu_before) / (loop::now() - began)},
              {"idle_relay_and_control_cpu_percent", 100 * silence.server_cpu.value()},
              {"idle_relay_bytes_per_client", wilco.grown_bytes().value() / idle_clients}};
  }

  WilcoSide wilco(battle, {site});
  const std::uint32_t talking = battle.players(battle.usual_size);
  wilco.game().admit(talking + joining_clients);
  wilco.resize(talking);
  const Trial rush = run_trial(
      wilco, {.workload = battle, .seed = seed, .length = 3s, .players = talking, .on_measuring = [&] {
                wilco.start_joining(talking + joining_clients);
              }});
  report["joined_within_3_s"] = wilco.connected_players() - talking;
  report["frames_lost_meanwhile"] = rush.lost_frames;
  report["delay_p99_ms_meanwhile"] = rush.delay_p99_ms;
  return report;
}

}  // namespace wilco::bench
