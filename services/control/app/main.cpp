#include <spdlog/spdlog.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include <csignal>

#include "libs/loop/descriptors.h"
#include "libs/rpc/library_logs.h"
#include "libs/telemetry/http_server.h"
#include "services/control/app/certificates.h"
#include "services/control/app/maintenance.h"
#include "services/control/app/replica.h"
#include "services/control/app/state_dir.h"
#include "services/control/app/stop_signal.h"
#include "services/control/store/url.h"

namespace wilco::control {
namespace {

constexpr Duration kUpkeepEvery = std::chrono::milliseconds(500);

Status check_addresses(const ServerSettings& settings) {
  for (const auto* addresses : {&settings.advertise, &settings.core.entry_addresses}) {
    for (const model::Address& address : *addresses) {
      if (!address.is_wildcard() && address.port != 0) continue;
      return invalid_argument(
          fmt::format("nobody can connect to {}; advertise a real address", model::to_string(address)));
    }
  }
  return {};
}

// The work on files that goes on beside the loop, so that a slow disk delays no call.
void keep_up_files(Trust& trust, DatabaseNote& note, const Replica& replica, const std::future<void>& stop) {
  bool is_note_failing = false;
  do {
    trust.keep_up();
    const Status noted = note.write(replica.lineage());
    if (!std::exchange(is_note_failing, !noted.ok()) && !noted.ok())
      spdlog::warn("{}", noted.error().message);
  } while (stop.wait_for(kUpkeepEvery) == std::future_status::timeout);
}

Status serve(const ServerSettings& settings) {
  const std::future<void> stop = await_stop_signal();
  rpc::redirect_library_logs(telemetry::log_from_library);
  loop::raise_descriptor_limit();
  WILCO_TRY(make_state_dir(settings));
  DatabaseNote note(settings);
  auto database = Database::open(settings.database, note.read());
  if (!database.ok()) return note.explain(database.error());
  const auto identity = (*database)->identity(make_identity());
  WILCO_TRY(identity);
  auto trust = Trust::prepare(settings, *identity);
  WILCO_TRY(trust);
  const auto server = Server::listen(settings.listen, settings.connections, trust->certificate());
  WILCO_TRY(server);
  const std::uint16_t port = (*server)->port();
  WILCO_TRY(trust->write_credentials(port));

  Status outcome;
  ControlMetrics metrics;
  Replica replica(settings, *trust, note, **server, metrics, [&](const Error& error) {
    outcome = error;
    kill(getpid(), SIGTERM);
  });
  const auto http = telemetry::HttpServer::start(
      settings.metrics_listen,
      {{metrics.registry}, [&] { return replica.health(); }, [&] { return replica.readiness(); }});
  WILCO_TRY(http);
  spdlog::info("wilco-control {} listens on {}, with metrics on {} and credentials in {}", WILCO_VERSION,
               model::to_string({settings.listen.host, port}),
               model::to_string({settings.metrics_listen.host, (*http)->port()}),
               settings.state_dir.string());
  spdlog::info("the database is {}", describe_database(settings.database));
  std::ignore = note.write((*database)->lineage());  // It is tried again, with a warning.
  replica.start(*std::move(database));
  sd_notify(0, "READY=1");  // The credentials are written, so a relay on this host may start.
  keep_up_files(*trust, note, replica, stop);
  spdlog::info("stopping");
  replica.stop();
  std::ignore = note.write(replica.lineage());
  return outcome;
}

// What no restart would mend.
Status check_settings(const ServerSettings& settings) {
  WILCO_TRY(DatabaseNote(settings).refuse_if_moved());
  return settings.task == ServerSettings::Task::kServe ? check_addresses(settings) : Status{};
}

Status perform(const ServerSettings& settings) {
  if (settings.task == ServerSettings::Task::kBackUp) return back_up(settings);
  if (settings.task == ServerSettings::Task::kRestore) return restore(settings);
  return serve(settings);
}

}  // namespace
}  // namespace wilco::control

int main(int argc, char** argv) {
  wilco::control::ServerSettings settings;
  if (const auto exit_code = wilco::control::parse_settings(argc, argv, settings)) return *exit_code;
  wilco::telemetry::start_logging(settings.log);
  const wilco::Status checked = wilco::control::check_settings(settings);
  const wilco::Status status = checked.ok() ? wilco::control::perform(settings) : checked;
  if (status.ok()) return 0;
  spdlog::error("{}", status.error().message);
  return checked.ok() ? 1 : 2;
}
