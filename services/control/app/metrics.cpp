#include "services/control/app/metrics.h"

#include <algorithm>
#include <array>

namespace wilco::control {
namespace {

constexpr std::array<const char*, 17> kStatusNames{
    "OK",        "CANCELLED",      "UNKNOWN",           "INVALID_ARGUMENT",   "DEADLINE_EXCEEDED",
    "NOT_FOUND", "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION",
    "ABORTED",   "OUT_OF_RANGE",   "UNIMPLEMENTED",     "INTERNAL",           "UNAVAILABLE",
    "DATA_LOSS", "UNAUTHENTICATED"};

prometheus::Histogram::BucketBoundaries latency_buckets() {
  return {0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.5, 2, 5};
}

auto& family(auto builder, prometheus::Registry& registry, const std::string& name, const char* help) {
  return builder.Name("wilco_control_" + name).Help(help).Register(registry);
}

prometheus::Counter& counter(prometheus::Registry& registry, const char* name, const char* help) {
  return family(prometheus::BuildCounter(), registry, name, help).Add({});
}

prometheus::Gauge& gauge(prometheus::Registry& registry, const char* name, const char* help) {
  return family(prometheus::BuildGauge(), registry, name, help).Add({});
}

prometheus::Histogram& loss_histogram(prometheus::Registry& registry, const char* name, const char* help) {
  return family(prometheus::BuildHistogram(), registry, name, help)
      .Add({}, prometheus::Histogram::BucketBoundaries{0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5});
}

}  // namespace

ControlMetrics::ControlMetrics()
    : database_up(gauge(*registry, "database_up", "1 while the database answers.")),
      database_lost(gauge(*registry, "database_lost",
                          "1 while the database is gone, empty, another cluster's or rolled back.")),
      certificate_expiry(gauge(*registry, "certificate_expiry_timestamp_seconds",
                               "When the certificate that is being served expires.")),
      commit_seconds(family(prometheus::BuildHistogram(), *registry, "commit_seconds",
                            "Time to store a batch of writes.")
                         .Add({}, latency_buckets())),
      records_written(counter(*registry, "records_written_total", "Records stored or erased.")),
      pending_writes(
          counter(*registry, "pending_writes_total", "Writes answered before every relay confirmed them.")),
      positions_accepted(counter(*registry, "positions_accepted_total", "Streamed positions taken in.")),
      positions_skipped(counter(*registry, "positions_skipped_total",
                                "Streamed positions that were unknown, stale or invalid.")),
      positions_sent(counter(*registry, "positions_sent_total", "Positions passed on to relays.")),
      events(counter(*registry, "events_total", "Events recorded.")),
      event_gaps(
          counter(*registry, "event_gaps_total", "Times a watcher was told that it had missed events.")),
      placements(counter(*registry, "placements_total", "Rooms placed on a worker or moved to another.")),
      relays_lost(counter(*registry, "relays_lost_total", "Relays whose stream ended or fell silent.")),
      moves_undone(
          counter(*registry, "moves_undone_total", "Rooms that went back, as players could not follow.")),
      calls_(family(prometheus::BuildCounter(), *registry, "calls_total", "Calls that have ended.")),
      call_seconds_(
          family(prometheus::BuildHistogram(), *registry, "call_seconds", "Time to answer a unary call.")),
      leader_(
          gauge(*registry, "leader", "1 on the replica that leads. The state's gauges are 0 on the others.")),
      term_(gauge(*registry, "term", "The leader's term.")),
      state_bytes_(gauge(*registry, "state_bytes", "The size of all rooms, as --max-state-mib counts it.")),
      state_limit_bytes_(gauge(*registry, "state_limit_bytes", "That limit.")),
      rooms_(gauge(*registry, "rooms", "Rooms.")),
      unplaced_rooms_(gauge(*registry, "unplaced_rooms", "Rooms that no relay serves.")),
      sessions_(gauge(*registry, "sessions", "Sessions.")),
      connected_(gauge(*registry, "connected_sessions", "Sessions with a connection to a relay.")),
      relays_(gauge(*registry, "relays", "Relays attached.")),
      draining_relays_(gauge(*registry, "draining_relays", "Those of them that take no rooms.")),
      unreachable_workers_(
          gauge(*registry, "unreachable_workers", "Workers at which players do not arrive.")),
      round_trip_(family(prometheus::BuildHistogram(), *registry, "link_round_trip_seconds",
                         "Each player's round trip to the relay, sampled every 5 s.")
                      .Add({}, prometheus::Histogram::BucketBoundaries{0.01, 0.025, 0.05, 0.075, 0.1, 0.15,
                                                                       0.2, 0.3, 0.5, 1})),
      uplink_loss_(
          loss_histogram(*registry, "link_uplink_loss_ratio", "Loss from each player, sampled every 5 s.")),
      downlink_loss_(
          loss_histogram(*registry, "link_downlink_loss_ratio", "Loss to each player, sampled every 5 s.")) {}

void ControlMetrics::sample_links(const model::RelayReport& report) {
  for (const model::SessionEvent& event : report.events) {
    if (event.kind != model::SessionEvent::Kind::kLinkQuality) continue;
    round_trip_.Observe(event.quality.round_trip_ms / 1000.0);
    uplink_loss_.Observe(event.quality.uplink_loss_percent / 100.0);
    downlink_loss_.Observe(event.quality.downlink_loss_percent / 100.0);
  }
}

void ControlMetrics::count_call(const Call& call, Duration took) {
  auto& [count, seconds] = by_method_[{&call.method(), call.code()}];
  if (count == nullptr) {
    const std::string& method = call.method().name();
    const auto code = std::min<std::size_t>(call.code(), kStatusNames.size() - 1);
    count = &calls_.Add({{"method", method}, {"code", kStatusNames.at(code)}});
    if (!call.method().server_streaming())
      seconds = &call_seconds_.Add({{"method", method}}, latency_buckets());
  }
  count->Increment();
  if (seconds != nullptr) seconds->Observe(std::chrono::duration<double>(took).count());
}

void ControlMetrics::show_state(const World* world) {
  if (world == nullptr) {
    for (auto* shown : {&leader_, &term_, &state_bytes_, &state_limit_bytes_, &rooms_, &unplaced_rooms_,
                        &sessions_, &connected_, &relays_, &draining_relays_, &unreachable_workers_})
      shown->Set(0);
    return;
  }
  leader_.Set(1);
  term_.Set(world->clock.term);
  state_bytes_.Set(world->state.usage.bytes());
  state_limit_bytes_.Set(world->options.limits.state_bytes());
  rooms_.Set(world->state.rooms.size());
  unplaced_rooms_.Set(world->fleet.placements().unplaced().size());
  sessions_.Set(world->state.sessions.size());
  connected_.Set(world->state.connected);
  relays_.Set(world->fleet.relays().attached_count());
  draining_relays_.Set(world->fleet.relays().draining_count());
  unreachable_workers_.Set(world->fleet.relays().unreachable_worker_count());
}

}  // namespace wilco::control
