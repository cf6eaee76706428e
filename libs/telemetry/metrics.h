#pragma once

#include <prometheus/metric_family.h>

#include <string>
#include <vector>

namespace wilco::telemetry {

// Families of one sample with no labels, for a Collectable that reads its values at scrape time.
prometheus::MetricFamily counter_family(std::string name, std::string help, double value);
prometheus::MetricFamily gauge_family(std::string name, std::string help, double value);

std::size_t resident_bytes();

// CPU time and resident memory, under Prometheus's standard names.
std::vector<prometheus::MetricFamily> process_metrics();

}  // namespace wilco::telemetry
