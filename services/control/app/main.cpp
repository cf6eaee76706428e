#include <spdlog/spdlog.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include <csignal>

#include "libs/telemetry/http_server.h"
#include "services/control/app/certificates.h"
#include "services/control/app/maintenance.h"
#include "services/control/app/replica.h"
#include "services/control/app/state_dir.h"
#include "services/control/store/url.h"

namespace wilco::control {
namespace {

// Before any thread starts, so that all inherit the mask.
sigset_t block_stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  return signals;
}

Status check_addresses(const Settings& settings) {
  for (const auto* addresses : {&settings.advertise, &settings.core.entry_addresses}) {
    for (const model::Address& address : *addresses) {
      if (!address.is_wildcard() && address.port != 0) continue;
      return invalid_argument(
          fmt::format("nobody can connect to {}; advertise a real address", model::to_string(address)));
    }
  }
  return {};
}

Status serve(const Settings& settings) {
  const sigset_t stop_signals = block_stop_signals();
  rpc::redirect_library_logs(
      [](std::string_view library, std::string_view message) { spdlog::debug("{}: {}", library, message); });
  WILCO_TRY(make_state_dir(settings));
  auto database = Database::open(settings.database);
  WILCO_TRY(database);
  const auto identity = (*database)->identity(make_identity());
  WILCO_TRY(identity);
  const auto trust = Trust::prepare(settings, *identity);
  WILCO_TRY(trust);
  const auto server = Server::listen(settings.listen, trust->certificate_file(), trust->key_file());
  WILCO_TRY(server);
  const std::uint16_t port = (*server)->port();
  WILCO_TRY(trust->write_credentials(port));

  Status outcome;
  Metrics metrics;
  Replica replica(settings, *trust, **server, metrics, [&](const Error& error) {
    outcome = error;
    kill(getpid(), SIGTERM);
  });
  const auto http = telemetry::HttpServer::start(
      settings.metrics_listen,
      {{metrics.registry}, [&] { return replica.health(); }, [&] { return replica.readiness(); }});
  WILCO_TRY(http);
  WILCO_TRY(note_whether_moved(settings));
  spdlog::info("wilco-control {} listens on {}, with metrics on {} and credentials in {}", WILCO_VERSION,
               model::to_string({settings.listen.host, port}),
               model::to_string({settings.metrics_listen.host, (*http)->port()}),
               settings.state_dir.string());
  spdlog::info("the database is {}", describe_database(settings.database));
  replica.start(*std::move(database));
  sd_notify(0, "READY=1");  // The credentials are written, so a relay on this host may start.
  int signal = 0;
  sigwait(&stop_signals, &signal);
  spdlog::info("stopping");
  replica.stop();
  return outcome;
}

// What no restart would mend.
Status check_settings(const Settings& settings) {
  WILCO_TRY(refuse_if_moved(settings));
  return settings.task == Settings::Task::kServe ? check_addresses(settings) : Status{};
}

Status perform(const Settings& settings) {
  if (settings.task == Settings::Task::kBackUp) return back_up(settings);
  if (settings.task == Settings::Task::kRestore) return restore(settings);
  return serve(settings);
}

}  // namespace
}  // namespace wilco::control

int main(int argc, char** argv) {
  wilco::control::Settings settings;
  if (const auto exit_code = wilco::control::parse_settings(argc, argv, settings)) return *exit_code;
  wilco::telemetry::start_logging(settings.log);
  const wilco::Status checked = wilco::control::check_settings(settings);
  const wilco::Status status = checked.ok() ? wilco::control::perform(settings) : checked;
  if (status.ok()) return 0;
  spdlog::error("{}", status.error().message);
  return checked.ok() ? 1 : 2;
}
