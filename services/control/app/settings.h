#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "libs/model/net.h"
#include "libs/telemetry/log.h"
#include "services/control/core/options.h"

namespace wilco::control {

inline constexpr const char* kDefaultDatabaseFile = "wilco.db";  // In the state folder.

// What the operator asked for, by flag, variable or file.
struct ServerSettings {
  enum class Task : std::uint8_t { kServe, kBackUp, kRestore };

  Task task = Task::kServe;
  std::filesystem::path backup_file;
  bool overwrite = false;

  std::filesystem::path state_dir = "wilco-state";
  std::string database;
  bool names_database = false;  // Else it is the default.
  model::Address listen{"127.0.0.1", 7300};
  model::Address metrics_listen{"127.0.0.1", 9400};
  std::vector<model::Address> advertise;
  model::Address peer_address;
  std::string tls_certificate;
  std::string tls_key;
  std::string tls_ca;
  std::map<std::string, std::string> own_keys;  // By id; empty where the operator gave none.
  std::optional<model::NetTable> nets;
  Options core{.position_interval = std::chrono::milliseconds(50)};
  std::size_t connections = 10'000;
  std::size_t calls_per_key = 20'000;
  std::size_t watchers_per_key = 256;  // Of one room, or of all.
  telemetry::LogOptions log;
};

// Returns an exit code if the program should end, having printed the help or the error.
std::optional<int> parse_settings(int argc, const char* const* argv, ServerSettings& settings);

}  // namespace wilco::control
