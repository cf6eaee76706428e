#include "clients/bench/control/measures.h"

#include <fmt/core.h>

#include <algorithm>

#include "clients/bench/control/callers.h"
#include "libs/model/result.h"
#include "libs/rpc/client.h"
#include "wilco/v1/admin.pb.h"

namespace wilco::bench {
namespace {

double seconds_taken(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

class ControlBench {
 public:
  explicit ControlBench(const ControlPlan& plan)
      : plan_(plan),
        deployment_({.control_flags = flags_for(plan)}),
        client_(deployment_.credentials("admin")) {}

  // Returns admissions a second.
  double grow_to(std::size_t sessions) {
    const std::size_t first = std::exchange(sessions_, sessions);
    return (sessions - first) /
           seconds_taken([&] { admit(sessions - first, [&](std::size_t i) { return first + i; }); });
  }

  Report costs() {
    Report row{{"sessions", sessions_}, {"admit_cpu_us", admission_cpu_us()}};
    row["mute_p99_ms"] =
        p99_ms([&](std::size_t i) { return apply<v1::MutePlayerResponse>(about<v1::MutePlayerRequest>(i)); },
               [&](std::size_t i) { apply<v1::UnmutePlayerResponse>(about<v1::UnmutePlayerRequest>(i)); });
    row["kick_p99_ms"] =
        p99_ms([&](std::size_t i) { return apply<v1::KickPlayerResponse>(about<v1::KickPlayerRequest>(i)); },
               [&](std::size_t i) { apply<v1::AdmitSessionResponse>(admission(i)); });
    row["team_p99_ms"] = p99_ms([&](std::size_t i) { change_team(i); }, [](std::size_t /*index*/) {});
    return row;
  }

  // Counts those that control passed on, up to the moment the relay has confirmed a write sent after them.
  double positions_per_second() {
    std::vector<v1::StreamPositionsRequest> batches((sessions_ + plan_.room_size - 1) / plan_.room_size);
    for (std::size_t i = 0; i < sessions_; ++i) {
      v1::StreamPositionsRequest& batch = batches[i / plan_.room_size];
      batch.set_room(room_of(i));
      batch.add_positions()->set_player(player_of(i));
    }
    constexpr const char* kPassedOn = "wilco_control_positions_sent_total";
    const double before = deployment_.control_metric(kPassedOn);
    const double seconds = seconds_taken([&] {
      stream_positions(batches, 30);
      change_team(0);
    });
    return (deployment_.control_metric(kPassedOn) - before) / seconds;
  }

  // From kill -9 until a write is applied at the relay, with every session back.
  double restart_seconds() {
    const double seconds = seconds_taken([&] {
      deployment_.restart_control();
      change_team(1);
    });
    if (or_throw(client_.call<v1::GetServerResponse>(v1::GetServerRequest())).server().sessions() <
        sessions_) {
      throw std::runtime_error("sessions were lost in the restart");
    }
    return seconds;
  }

  double resident_mb() const { return static_cast<double>(deployment_.control().resident_bytes()) / 1e6; }

 private:
  static std::vector<std::string> flags_for(const ControlPlan& plan) {
    std::vector<std::string> flags;
    if (!plan.database.empty()) flags.push_back("--database=" + plan.database);
    if (plan.sessions > ControlPlan().sessions) {
      flags.insert(flags.end(), {fmt::format("--max-sessions={}", plan.sessions),
                                 fmt::format("--max-rooms={}", plan.sessions)});
    }
    return flags;
  }

  std::string room_of(std::size_t index) const { return fmt::format("match-{:06}", index / plan_.room_size); }
  // As long as a Steam id, and in no order.
  static std::string player_of(std::size_t index) {
    return fmt::format("7656119{:010}", index * 2654435761U % 4294967296U);
  }
  std::size_t scattered(std::size_t i) const { return i * 7919 % sessions_; }

  template <typename Request>
  Request about(std::size_t index) const {
    Request request;
    request.set_room(room_of(index));
    request.set_player(player_of(index));
    return request;
  }

  v1::AdmitSessionRequest admission(std::size_t index) const {
    v1::AdmitSessionRequest request;
    request.set_room(room_of(index));
    request.set_request_id(rpc::new_request_id());
    v1::Session& session = *request.mutable_session();
    session.set_player(player_of(index));
    session.set_callsign(fmt::format("Viper {}", index % plan_.room_size));
    session.set_team(index / 4 % 2 == 0 ? "red" : "blue");
    session.set_formation(fmt::format("flight-{}", index / 4));
    session.mutable_position()->set_x(static_cast<double>(index % 1000) * 10.5);
    return request;
  }

  void admit(std::size_t count, const std::function<std::size_t(std::size_t)>& index_of) {
    admit_concurrently(deployment_.credentials("game"), count, plan_.callers,
                       [&](std::size_t i) { return admission(index_of(i)); });
  }

  template <typename Response>
  void apply(const rpc::Message& request) {
    if (or_throw(client_.call<Response>(request)).state() != v1::WRITE_STATE_APPLIED) {
      throw std::runtime_error(request.GetTypeName() + " came back pending");
    }
  }

  void change_team(std::size_t index) {
    v1::UpdateSessionRequest request;
    request.set_room(room_of(index));
    request.mutable_session()->set_player(player_of(index));
    request.mutable_session()->set_team(fmt::format("team-{}", ++teams_));
    apply<v1::UpdateSessionResponse>(request);
  }

  // The median of five rounds of admitting players again, so that the number of sessions stays as it is.
  double admission_cpu_us() {
    const std::size_t count = std::min<std::size_t>(2000, sessions_);
    std::vector<double> rounds;
    for (std::size_t round = 0; round < 5; ++round) {
      const Duration before = deployment_.control().cpu_time();
      admit(count, [&](std::size_t i) { return scattered(round * count + i); });
      rounds.push_back(
          std::chrono::duration<double, std::micro>(deployment_.control().cpu_time() - before).count() /
          count);
    }
    return median(rounds);
  }

  double p99_ms(const std::function<void(std::size_t)>& timed, const std::function<void(std::size_t)>& undo) {
    std::vector<double> times(std::min<std::size_t>(500, sessions_));
    for (std::size_t i = 0; i < times.size(); ++i) {
      times[i] = 1e3 * seconds_taken([&] { timed(scattered(i)); });
      undo(scattered(i));
    }
    std::ranges::sort(times);
    return times[times.size() * 99 / 100];
  }

  void stream_positions(std::vector<v1::StreamPositionsRequest>& batches, int rounds) {
    rpc::CallStream stream(client_, *v1::StreamPositionsRequest::descriptor());
    stream.start();
    for (int round = 1; round <= rounds; ++round) {
      for (v1::StreamPositionsRequest& batch : batches) {
        batch.mutable_sample_time()->set_seconds(round);
        double lane = 0;
        for (v1::PlayerPosition& at : *batch.mutable_positions()) {
          at.set_x(25.0 * round);
          at.set_y(lane += 400);
          at.set_z(3000);
        }
        stream.write(batch);
      }
    }
    stream.close_writes();
    v1::StreamPositionsResponse totals;
    for (v1::StreamPositionsResponse next; stream.read(next);) totals = next;
    or_throw(stream.finish());
    if (totals.accepted() != rounds * sessions_) throw std::runtime_error("control skipped positions");
  }

  const ControlPlan plan_;
  Deployment deployment_;
  rpc::ControlClient client_;
  std::size_t sessions_ = 0;
  std::size_t teams_ = 0;
};

}  // namespace

Report measure_control(const ControlPlan& plan) {
  ControlBench bench(plan);
  Report report{{"database", plan.database.empty() ? "sqlite" : "postgresql"}, {"sessions", plan.sessions}};
  bench.grow_to(plan.sessions / 10);
  const Report small = bench.costs();
  report["admissions_per_second"] = bench.grow_to(plan.sessions);
  const Report large = bench.costs();
  report["cost_ratio"] = large["admit_cpu_us"].get<double>() / small["admit_cpu_us"].get<double>();
  report["positions_per_second"] = bench.positions_per_second();
  report["resident_mb"] = bench.resident_mb();
  report["restart_seconds"] = bench.restart_seconds();
  report["resident_mb_after_restart"] = bench.resident_mb();
  report["calls"] = {small, large};
  return report;
}

}  // namespace wilco::bench
