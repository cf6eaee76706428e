#include "services/relay/app/metrics.h"

#include <limits>

#include "libs/telemetry/metrics.h"

namespace wilco::relay {
namespace {

using prometheus::MetricFamily;
using prometheus::MetricType;
using Workers = std::vector<std::unique_ptr<RelayWorker>>;

const std::string kPrefix = "wilco_relay_";

struct Total {
  const char* name;
  Counter Counters::* field;
  const char* help;
};

constexpr std::array kCounterTotals{
    Total{"frames_in_total", &Counters::frames_in, "Audio frames received from talkers."},
    Total{"frames_out_total", &Counters::frames_out, "Audio frames sent to listeners."},
    Total{"datagrams_in_total", &Counters::datagrams_in, "Datagrams received, of every kind."},
    Total{"datagrams_out_total", &Counters::datagrams_out, "Datagrams sent, of every kind."},
    Total{"xdp_datagrams_out_total", &Counters::xdp_datagrams_out, "Datagrams sent by AF_XDP."},
    Total{"bytes_in_total", &Counters::bytes_in, "Bytes received, without IP and UDP headers."},
    Total{"bytes_out_total", &Counters::bytes_out, "Bytes sent, without IP and UDP headers."},
    Total{"path_changes_total", &Counters::path_changes, "Connections that carried on from a new address."},
};
constexpr std::array kGaugeTotals{
    Total{"rooms", &Counters::rooms, "Rooms served here."},
    Total{"sessions", &Counters::sessions, "Sessions in those rooms, connected or not."},
    Total{"connections", &Counters::connections, "Connected clients."},
    Total{"talkers", &Counters::talkers, "Transmissions on the air."},
    Total{"tcp_connections", &Counters::tcp_connections, "Open TCP connections."},
};

double sum(const Workers& workers, const auto& counter_of) {
  double total = 0;
  for (const auto& worker : workers)
    total += static_cast<double>(std::invoke(counter_of, worker->counters()).get());
  return total;
}

void add_sample(MetricFamily& family, const char* label, std::string value, double sample) {
  family.metric.push_back({.label = {{label, std::move(value)}}, .counter = {sample}, .gauge = {sample}});
}

MetricFamily by_label(const Workers& workers, const char* name, const char* help, const char* label,
                      const auto& values, auto field) {
  MetricFamily family{kPrefix + name, help, MetricType::Counter};
  for (std::size_t i = 0; i < values.size(); ++i) {
    add_sample(
        family, label, std::string(values[i]),
        sum(workers, [&](const Counters& counters) -> const Counter& { return (counters.*field)[i]; }));
  }
  return family;
}

MetricFamily by_worker(const Relay& relay, const char* name, const char* help, MetricType type,
                       const std::function<double(const RelayWorker&)>& read) {
  MetricFamily family{kPrefix + name, help, type};
  for (std::size_t i = 0; i < relay.workers().size(); ++i)
    add_sample(family, "worker", relay.is_entry(i) ? "entry" : std::to_string(i), read(*relay.workers()[i]));
  return family;
}

template <typename Kind>
MetricFamily histogram(const Workers& workers, const char* name, const char* help, Kind Counters::* field,
                       double per_unit) {
  prometheus::ClientMetric::Histogram merged;
  for (std::size_t i = 0; i <= Kind::kBounds.size(); ++i) {
    merged.sample_count += static_cast<std::uint64_t>(sum(
        workers, [&](const Counters& counters) -> const Counter& { return (counters.*field).buckets[i]; }));
    const bool is_last = i == Kind::kBounds.size();
    merged.bucket.push_back({merged.sample_count, is_last
                                                      ? std::numeric_limits<double>::infinity()
                                                      : static_cast<double>(Kind::kBounds[i]) / per_unit});
  }
  merged.sample_sum =
      sum(workers, [&](const Counters& counters) -> const Counter& { return (counters.*field).sum; }) /
      per_unit;
  return {kPrefix + name, help, MetricType::Histogram, {{.histogram = merged}}};
}

}  // namespace

std::vector<MetricFamily> RelayMetrics::Collect() const {
  const Workers& workers = relay_.workers();
  std::vector<MetricFamily> families{
      by_label(workers, "drops_total", "Packets and frames dropped.", "reason", kDropNames, &Counters::drops),
      by_label(workers, "hellos_total", "Genuine hellos, by their answer.", "result", kHelloResultNames,
               &Counters::hellos),
      histogram(workers, "fan_out_listeners", "Listeners of each frame.", &Counters::fan_out, 1),
      histogram(workers, "fan_out_delay_seconds", "Time in the relay of each datagram's oldest frame.",
                &Counters::delay_micros, 1e6),
      by_worker(relay_, "worker_load", "Share of recent time spent working.", MetricType::Gauge,
                [](const RelayWorker& worker) { return worker.load().busy; }),
      by_worker(relay_, "worker_full", "1 while it should be given no more rooms.", MetricType::Gauge,
                [](const RelayWorker& worker) { return worker.load().full; }),
      by_worker(relay_, "worker_stalled", "1 while its loop does not turn.", MetricType::Gauge,
                [](const RelayWorker& worker) { return worker.load().stalled; }),
      by_worker(relay_, "socket_receive_buffer_bytes", "The size that the kernel granted.", MetricType::Gauge,
                [](const RelayWorker& worker) { return worker.socket_stats().receive_buffer_bytes; }),
      by_worker(relay_, "socket_send_buffer_bytes", "The size that the kernel granted.", MetricType::Gauge,
                [](const RelayWorker& worker) { return worker.socket_stats().send_buffer_bytes; }),
      by_worker(relay_, "socket_drops_total", "Datagrams that the kernel dropped unread.",
                MetricType::Counter,
                [](const RelayWorker& worker) { return worker.socket_stats().kernel_drops; }),
      telemetry::gauge_family(kPrefix + "control_connected", "1 while control is heard.",
                              relay_.is_connected() ? 1 : 0),
      telemetry::gauge_family(kPrefix + "draining", "1 after SIGTERM.", relay_.is_draining() ? 1 : 0),
  };
  for (const Total& total : kCounterTotals) {
    families.push_back(
        telemetry::counter_family(kPrefix + total.name, total.help, sum(workers, total.field)));
  }
  for (const Total& total : kGaugeTotals) {
    families.push_back(telemetry::gauge_family(kPrefix + total.name, total.help, sum(workers, total.field)));
  }
  return families;
}

}  // namespace wilco::relay
