#include "clients/bench/fanout/trial.h"

#include <csignal>
#include <thread>

#include "clients/bench/common/cpus.h"
#include "clients/bench/common/process.h"
#include "clients/bench/fanout/traffic.h"
#include "libs/loop/loop.h"

namespace wilco::bench {
namespace {

// A frame that has not come this long after the last was sent is lost.
constexpr Duration kGrace = std::chrono::milliseconds(300);

constexpr Duration kInterruptCheck = std::chrono::milliseconds(100);

volatile std::sig_atomic_t interrupted = 0;

double seconds(Duration time) { return std::chrono::duration<double>(time).count(); }

struct CpuReading {
  explicit CpuReading(const Side& side) : server(side.cpu_time()) {}
  std::optional<Duration> server;
  // Not the process's own time, which leaves out some of what the kernel does to receive for it.
  Duration generator_idle = idle_time_of_this_cpu();
  Time at = loop::now();
};

Trial summarise(const Tally& tally, Duration length, const CpuReading& before, const CpuReading& after) {
  const auto delivered = static_cast<double>(tally.delivered);
  const double elapsed = seconds(after.at - before.at);
  Trial trial{.frames_per_second = delivered / seconds(length),
              .delivered_share = delivered / tally.expected,
              .lost_frames = static_cast<std::uint64_t>(std::max(tally.expected - delivered, 0.0)),
              .wrong_frames = tally.wrong,
              .extra_streams = static_cast<std::uint64_t>(std::max<std::int64_t>(tally.extra_streams, 0)),
              .delay_p50_ms = tally.delays.percentile_ms(0.5),
              .delay_p99_ms = tally.delays.percentile_ms(0.99),
              .wire_bytes_per_frame = static_cast<double>(tally.wire_bytes) / delivered,
              .frames_per_datagram = delivered / static_cast<double>(tally.datagrams),
              .generator_cpu = 1 - seconds(after.generator_idle - before.generator_idle) / elapsed};
  if (before.server) trial.server_cpu = seconds(*after.server - *before.server) / elapsed;
  return trial;
}

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int caught) {
      interrupted = 1;
      std::signal(caught, SIG_DFL);
    });
  }
}

bool is_interrupted() { return interrupted != 0; }

Trial run_trial(Side& side, const TrialPlan& plan) {
  const std::uint32_t players = plan.players == 0 ? side.players() : plan.players;
  const std::uint32_t at_first = plan.burden_lifts_before ? side.players() : players;
  side.set_talking(at_first);
  idle_for(side, std::chrono::milliseconds(100));
  const Time from = loop::now() + plan.warm_up;
  Tally tally(plan.workload, at_first, from, from + plan.length);
  Talkers talkers(plan.workload, at_first, plan.seed, plan.random_phases, loop::now());
  if (plan.is_silent) talkers.hush_from(0);
  Sweeper sweeper(loop::now());
  const auto run_until = [&](Time end) {
    for (Time now = loop::now(); now < end; now = loop::now()) {
      if (talkers.next_at() <= now) {
        talkers.act(side, tally, now);
      } else {
        const Time next_sweep = sweeper.step(side, tally, now);
        std::this_thread::sleep_until(std::min({next_sweep, talkers.next_at(), end}));
      }
    }
  };

  if (plan.burden_lifts_before) {
    run_until(from - *plan.burden_lifts_before);
    talkers.hush_from(plan.workload.room_of(players));
  }
  run_until(from);
  if (plan.on_measuring) plan.on_measuring();
  const CpuReading before(side);
  Time until = from;
  do {
    run_until(until = std::min(until + kInterruptCheck, from + plan.length));
  } while (until < from + plan.length && !is_interrupted());
  tally.stop_at(until);
  const CpuReading after(side);
  talkers.hush_from(0);
  run_until(loop::now() + kGrace);
  for (Player player = 0; player < side.players(); ++player) side.serve(player, tally);
  side.set_talking(0);

  Trial trial = summarise(tally, until - from, before, after);
  trial.transmissions = talkers.transmissions;
  return trial;
}

}  // namespace wilco::bench
