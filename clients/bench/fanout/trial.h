#pragma once

#include <functional>

#include "clients/bench/fanout/side.h"

namespace wilco::bench {

struct TrialPlan {
  const Workload& workload;
  std::uint64_t seed = 1;
  bool random_phases = false;
  Duration length = std::chrono::seconds(3);
  Duration warm_up = std::chrono::seconds(1);
  bool is_silent = false;
  // Only this many players talk and listen. 0: all.
  std::uint32_t players = 0;
  // If set, the other rooms talk too at first, and fall silent this long before the measuring begins.
  std::optional<Duration> burden_lifts_before;
  std::function<void()> on_measuring;  // Called as it begins.
};

// One stretch of talk.
struct Trial {
  double frames_per_second = 0;  // Delivered.
  double delivered_share = 0;
  std::uint64_t lost_frames = 0;
  std::uint64_t wrong_frames = 0;
  std::uint64_t transmissions = 0;
  std::uint64_t extra_streams = 0;
  double delay_p50_ms = 0;
  double delay_p99_ms = 0;
  double wire_bytes_per_frame = 0;
  double frames_per_datagram = 0;
  std::optional<double> server_cpu;  // In cores.
  double generator_cpu = 0;

  // The line that defines capacity.
  bool is_carried() const { return delivered_share >= 0.999 && delay_p99_ms <= 30 && wrong_frames == 0; }
  bool generator_is_saturated() const { return generator_cpu > 0.95; }
  double cpu_ns_per_frame() const { return server_cpu.value() * 1e9 / frames_per_second; }
};

// After SIGINT or SIGTERM, the trial that is being measured ends early and no other should begin.
void catch_interrupts();
bool is_interrupted();

Trial run_trial(Side& side, const TrialPlan& plan);

}  // namespace wilco::bench
