#include "libs/telemetry/metrics.h"

#include <unistd.h>

#include <ctime>
#include <fstream>

namespace wilco::telemetry {

prometheus::MetricFamily counter_family(std::string name, std::string help, double value) {
  return {std::move(name), std::move(help), prometheus::MetricType::Counter, {{.counter = {value}}}};
}

prometheus::MetricFamily gauge_family(std::string name, std::string help, double value) {
  return {std::move(name), std::move(help), prometheus::MetricType::Gauge, {{.gauge = {value}}}};
}

std::size_t resident_bytes() {
  std::size_t mapped_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

std::vector<prometheus::MetricFamily> process_metrics() {
  return {counter_family("process_cpu_seconds_total", "User and system CPU time.",
                         static_cast<double>(std::clock()) / CLOCKS_PER_SEC),
          gauge_family("process_resident_memory_bytes", "Resident memory.",
                       static_cast<double>(resident_bytes()))};
}

}  // namespace wilco::telemetry
