#include "clients/bench/common/cpus.h"

#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <array>
#include <fstream>

namespace wilco::bench {

std::vector<int> usable_cpus() {
  cpu_set_t set;
  sched_getaffinity(0, sizeof set, &set);
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
  }
  return cpus;
}

void pin_this_thread(int cpu) {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(cpu, &set);
  sched_setaffinity(0, sizeof set, &set);
}

Duration cpu_time_of(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

Duration idle_time_of_this_cpu() {
  const std::string label = fmt::format("cpu{}", sched_getcpu());
  std::ifstream stat("/proc/stat");
  for (std::string word; stat >> word && word != label;) {
  }
  std::array<std::int64_t, 5> ticks{};  // User, nice, system, idle, and idle while a disk is awaited.
  for (std::int64_t& each : ticks) stat >> each;
  return Duration(std::chrono::seconds(1)) / sysconf(_SC_CLK_TCK) * (ticks[3] + ticks[4]);
}

}  // namespace wilco::bench
