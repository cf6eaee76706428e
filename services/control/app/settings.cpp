#include "services/control/app/settings.h"

#include <fmt/core.h>

#include "libs/config/flags.h"
#include "libs/config/net_table.h"
#include "libs/model/text.h"
#include "services/control/store/url.h"

namespace wilco::control {
namespace {

constexpr std::size_t kShortestOwnKey = 24;

std::string check_own_key(const std::string& key) {
  if (model::is_visible_ascii(key) && key.size() >= kShortestOwnKey) return {};
  return fmt::format("a key must be at least {} ASCII characters, with no spaces", kShortestOwnKey);
}

// It does not repeat the URL, which may hold a password.
std::string check_database(const std::string& url) {
  return url.empty() || is_postgresql(url) || sqlite_path(url)
             ? ""
             : "it must start with postgresql:// or sqlite://";
}

void add_network_flags(CLI::App& app, ServerSettings& settings) {
  config::add_address(app, "--listen", settings.listen, "Where to serve gRPC");
  config::add_address(app, "--metrics-listen", settings.metrics_listen,
                      "Where to serve /metrics, /healthz and /readyz");
  config::add_addresses(app, "--advertise", settings.advertise,
                        "How callers reach control: the credentials' address and the certificate's names");
  config::add_address(
      app, "--peer-address", settings.peer_address,
      "How other replicas reach this one (default: --listen, with this host's name for a wildcard)");
  config::add_addresses(app, "--entry-address", settings.core.entry_addresses,
                        "A stable name or address in front of the relays, put in every token");
}

void add_security_flags(CLI::App& app, ServerSettings& settings) {
  auto* certificate =
      app.add_option("--tls-cert", settings.tls_certificate, "Your own certificate chain, in PEM");
  auto* key =
      app.add_option("--tls-key", settings.tls_key, "Its private key; both are read again when they change");
  certificate->type_name("FILE")->needs(key);
  key->type_name("FILE")->needs(certificate);
  app.add_option("--tls-ca", settings.tls_ca,
                 "The CA that callers should trust for it (default: their system's)")
      ->type_name("FILE")
      ->needs(certificate);
  for (const char* id : {"admin", "game", "relay"}) {
    app.add_option(fmt::format("--{}-key", id), settings.own_keys[id],
                   fmt::format("Your own secret for the key '{}'", id))
        ->check(check_own_key);
  }
}

void add_limit_flags(CLI::App& app, ServerSettings& settings) {
  Options& core = settings.core;
  const auto add_limit = [&](const char* name, std::size_t& limit, const char* help,
                             std::size_t most = 100'000'000) {
    app.add_option(name, limit, help)->check(CLI::Range(std::size_t{1}, most))->capture_default_str();
  };
  add_limit("--max-sessions", core.limits.sessions, "The most sessions in all");
  add_limit("--max-rooms", core.limits.rooms, "The most rooms");
  add_limit("--max-sessions-per-room", core.limits.sessions_per_room, "The most sessions in one room");
  add_limit("--max-nets-per-room", core.limits.nets_per_room, "The most nets in one room",
            model::kMaxNetsOnWire);
  add_limit("--max-state-mib", core.limits.state_mib,
            "The most memory that all rooms may take, and four times the most for one", 1'000'000);
  app.add_option("--max-connections", settings.connections, "The most connections to --listen")
      ->check(CLI::Range(128, 1'000'000))
      ->capture_default_str();
  add_limit("--max-calls-per-key", settings.calls_per_key,
            "The most calls in flight for one key, and the most streams");
  add_limit("--max-watchers-per-key", settings.watchers_per_key,
            "The most WatchEvents streams that one key may have of one room, or of all rooms");
  config::add_duration(app, "--session-ttl", core.session_ttl,
                       "How long a session lasts with neither a connection nor word from the game")
      ->default_str("10m");
  config::add_duration(app, "--room-ttl", core.room_ttl,
                       "How long a room that an admission made may stand empty")
      ->default_str("10m");
}

void add_tasks(CLI::App& app, ServerSettings& settings) {
  app.fallthrough()->require_subcommand(0, 1);
  CLI::App* backup = app.add_subcommand("backup", "Write the database to a file, also while control runs");
  backup->add_option("file", settings.backup_file, "Or - for standard output")->required();
  backup->callback([&] { settings.task = ServerSettings::Task::kBackUp; });
  CLI::App* restore = app.add_subcommand(
      "restore", "Fill the database from a backup. Stop control first, unless it has lost its database");
  restore->add_option("file", settings.backup_file, "Or - for standard input")->required();
  restore->add_flag("--overwrite", settings.overwrite,
                    "Replace what the database holds, but for later bans, mutes, kicks and keys");
  restore->callback([&] { settings.task = ServerSettings::Task::kRestore; });
}

}  // namespace

std::optional<int> parse_settings(int argc, const char* const* argv, ServerSettings& settings) {
  CLI::App app("Wilco's control service: rooms, sessions, nets and relays", "wilco-control");
  app.add_option("--state-dir", settings.state_dir,
                 "Holds the credentials files, and by default the database")
      ->type_name("DIR")
      ->default_str(settings.state_dir.string());
  app.add_option("--database", settings.database,
                 "postgresql://... or sqlite://PATH (default: wilco.db in --state-dir)")
      ->type_name("URL")
      ->check(check_database);
  add_network_flags(app, settings);
  add_security_flags(app, settings);
  add_limit_flags(app, settings);
  config::add_log_flags(app, settings.log.level, settings.log.format);
  add_tasks(app, settings);

  const auto read_nets = [&](const config::Yaml& list) -> Status {
    auto nets = config::read_nets(list);
    WILCO_TRY(nets);
    settings.nets = *std::move(nets);
    return {};
  };
  const auto exit_code = config::parse_service_flags(app, argc, argv, {{"nets", read_nets}});
  settings.names_database = !settings.database.empty();
  if (!settings.names_database)
    settings.database = std::string(kSqliteScheme) + (settings.state_dir / kDefaultDatabaseFile).string();
  return exit_code;
}

}  // namespace wilco::control
