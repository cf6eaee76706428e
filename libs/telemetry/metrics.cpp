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

std::vector<prometheus::MetricFamily> process_metrics() {
  double mapped_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return {counter_family("process_cpu_seconds_total", "User and system CPU time.",
                         static_cast<double>(std::clock()) / CLOCKS_PER_SEC),
          gauge_family("process_resident_memory_bytes", "Resident memory.",
                       resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE)))};
}

}  // namespace wilco::telemetry
