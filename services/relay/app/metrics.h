#pragma once

#include <prometheus/collectable.h>

#include "services/relay/app/relay.h"

namespace wilco::relay {

// Reads the workers' counters at scrape time. The series are fixed: none is for a room or a player.
class RelayMetrics final : public prometheus::Collectable {
 public:
  explicit RelayMetrics(const Relay& relay) : relay_(relay) {}
  std::vector<prometheus::MetricFamily> Collect() const override;

 private:
  const Relay& relay_;
};

}  // namespace wilco::relay
