#include <spdlog/spdlog.h>

#include <csignal>

#include "libs/loop/descriptors.h"
#include "libs/rpc/library_logs.h"
#include "libs/telemetry/http_server.h"
#include "services/relay/app/metrics.h"
#include "services/relay/control_link/drain_deadline.h"

namespace wilco::relay {
namespace {

constexpr Duration kReportEvery = std::chrono::milliseconds(250);

// Until SIGINT, or until a drain that SIGTERM began is over.
void serve(Relay& relay, std::optional<Duration> drain_timeout) {
  loop::Loop loop;
  std::optional<DrainDeadline> drain;
  loop::Timer tick(loop, [&] {
    // Before the report, so that the last one has had time to leave.
    const bool is_awaited = relay.holds_rooms() && relay.has_successor();
    relay.report();
    const Time now = loop::now();
    if (drain && !relay.is_serving_anyone()) {
      if (drain->may_leave_empty(now, is_awaited)) loop.stop();
    } else if (drain && drain->has_passed(now, relay.has_successor())) {
      spdlog::warn("the drain has timed out with players still here; `wilcoctl relay list` may show why");
      loop.stop();
    }
    tick.set(now + kReportEvery);
  });
  const loop::Signal interrupt(loop, SIGINT, [&] { loop.stop(); });
  const loop::Signal terminate(loop, SIGTERM, [&] {
    if (relay.is_draining()) return loop.stop();
    spdlog::info("draining; a second signal stops at once");
    relay.begin_drain();
    drain.emplace(loop::now(), drain_timeout);
    tick.set(loop::now());
  });
  tick.set(loop::now());
  loop.run();
}

Status run(const RelayOptions& options) {
  rpc::redirect_library_logs(telemetry::log_from_library);
  loop::raise_descriptor_limit();
  const auto started = Relay::start(options);
  WILCO_TRY(started);
  Relay& relay = **started;
  const auto http =
      telemetry::HttpServer::start(options.metrics_listen, {{std::make_shared<RelayMetrics>(relay)},
                                                            [&] { return relay.health(); },
                                                            [&] { return relay.readiness(); }});
  WILCO_TRY(http);
  spdlog::info("metrics are on {}", model::to_string({options.metrics_listen.host, (*http)->port()}));
  serve(relay, options.drain_timeout);
  spdlog::info("stopping");
  // Nothing is left to save. A worker that has stalled could not be joined, and freeing a large state is
  // slow.
  telemetry::flush_log();
  std::_Exit(0);
}

}  // namespace
}  // namespace wilco::relay

int main(int argc, char** argv) {
  wilco::relay::RelayOptions options;
  if (const auto exit_code = wilco::relay::parse_options(argc, argv, options)) return *exit_code;
  wilco::telemetry::start_logging(options.log);
  const wilco::Status status = wilco::relay::run(options);
  if (!status.ok()) spdlog::error("{}", status.error().message);
  return status.ok() ? 0 : 1;
}
