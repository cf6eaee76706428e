#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include "services/control/app/call.h"
#include "services/control/core/world.h"

namespace wilco::control {

class ControlMetrics {
 public:
  ControlMetrics();

  void count_call(const Call& call, Duration took);
  void sample_links(const model::RelayReport& report);
  // Null: this replica does not lead.
  void show_state(const World* world);

  const std::shared_ptr<prometheus::Registry> registry = std::make_shared<prometheus::Registry>();
  prometheus::Gauge& database_up;
  prometheus::Gauge& database_lost;
  prometheus::Gauge& certificate_expiry;
  prometheus::Histogram& commit_seconds;
  prometheus::Counter& records_written;
  prometheus::Counter& pending_writes;
  prometheus::Counter& positions_accepted;
  prometheus::Counter& positions_skipped;
  prometheus::Counter& positions_sent;
  prometheus::Counter& events;
  prometheus::Counter& event_gaps;
  prometheus::Counter& placements;
  prometheus::Counter& relays_lost;
  prometheus::Counter& moves_undone;

 private:
  prometheus::Family<prometheus::Counter>& calls_;
  prometheus::Family<prometheus::Histogram>& call_seconds_;
  std::map<std::pair<const MethodDescriptor*, int>, std::pair<prometheus::Counter*, prometheus::Histogram*>>
      by_method_;
  prometheus::Gauge& leader_;
  prometheus::Gauge& term_;
  prometheus::Gauge& state_bytes_;
  prometheus::Gauge& state_limit_bytes_;
  prometheus::Gauge& rooms_;
  prometheus::Gauge& unplaced_rooms_;
  prometheus::Gauge& sessions_;
  prometheus::Gauge& connected_;
  prometheus::Gauge& relays_;
  prometheus::Gauge& draining_relays_;
  prometheus::Gauge& unreachable_workers_;
  prometheus::Histogram& round_trip_;
  prometheus::Histogram& uplink_loss_;
  prometheus::Histogram& downlink_loss_;
};

}  // namespace wilco::control
