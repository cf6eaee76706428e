#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "libs/config/yaml.h"
#include "libs/model/address.h"
#include "libs/model/basics.h"

namespace wilco::config {

// HOST:PORT flags. The first shows the variable's value as its default; the second may be repeated.
CLI::Option* add_address(CLI::App& app, const std::string& name, model::Address& address,
                         const std::string& help);
CLI::Option* add_addresses(CLI::App& app, const std::string& name, std::vector<model::Address>& addresses,
                           const std::string& help);

// As parse_duration() reads it.
CLI::Option* add_duration(CLI::App& app, const std::string& name, Duration& duration,
                          const std::string& help);

// --log-level and --log-format, for telemetry::LogOptions.
void add_log_flags(CLI::App& app, std::string& level, std::string& format);

// Keys of the configuration file that are not flags, each with its reader.
using Sections = std::map<std::string, std::function<Status(const Yaml&)>>;

// Adds --config, --check-config and --version, and parses. A flag --some-name that is not on the command
// line is taken from WILCO_SOME_NAME (lists are comma-separated), else from the file's key some_name.
// Returns an exit code if the program should end: it has then printed the help or the error.
std::optional<int> parse_service_flags(CLI::App& app, int argc, const char* const* argv,
                                       const Sections& sections = {});

}  // namespace wilco::config
