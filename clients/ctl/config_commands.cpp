#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

#include "clients/ctl/tables.h"
#include "clients/ctl/tool.h"
#include "libs/config/net_table.h"

namespace wilco::ctl {
namespace {

// Only a service knows its own flags. This process becomes it, from beside wilcoctl or from the PATH.
Status hand_to_service(const std::string& service, const std::string& file) {
  const std::string name = "wilco-" + service;
  std::error_code ignored;
  const auto beside = std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename(name);
  const std::string program = std::filesystem::exists(beside, ignored) ? beside.string() : name;
  execlp(program.c_str(), program.c_str(), "--check-config", "--config", file.c_str(), nullptr);
  return Error{ErrorCode::kInternal,
               fmt::format("checking this file needs {}: {}", name, std::strerror(errno))};
}

std::string kind_of_file(const config::Yaml& root) {
  const auto has = [&](std::initializer_list<const char*> keys) {
    return std::ranges::any_of(keys, [&](const char* key) { return root.find(key) != nullptr; });
  };
  if (has({"address", "key", "ca"})) return "credentials";
  if (has({"credentials", "workers", "name", "region", "xdp", "entry_listen", "max_hold_ms",
           "frame_rate_limit", "drain_timeout_s"}))
    return "relay";
  const bool only_nets = root.children.size() <= 1 && (root.children.empty() || has({"nets"}));
  return only_nets || root.kind != config::Yaml::Kind::kMapping ? "nets" : "control";
}

Status check_file(Tool& tool, const std::string& file, std::string kind) {
  const auto root = config::load_yaml(file);
  WILCO_TRY(root);
  if (kind.empty()) kind = kind_of_file(*root);
  if (kind == "credentials") {
    WILCO_TRY(config::load_credentials(file));
    Tool::say(tool.json() ? "{}" : file + " is a valid credentials file");
    return {};
  }
  if (kind != "nets") return hand_to_service(kind, file);
  const auto nets = config::read_net_file(*root);
  WILCO_TRY(nets);
  v1::NetTable table;
  rpc::to_proto(*nets, *table.mutable_nets());
  tool.show(table, [&] { print_nets(table.nets()); });
  return {};
}

}  // namespace

void add_config_commands(CLI::App& app, Tool& tool) {
  CLI::App& group = *app.add_subcommand("config", "Configuration files")->require_subcommand(1);
  const auto given = std::make_shared<std::pair<std::string, std::string>>();
  CLI::App& check = tool.command(group, "check", "Check a file, with no server",
                                 [=, &tool] { return check_file(tool, given->first, given->second); });
  check.add_option("FILE,-f,--file", given->first, "A net table, credentials, or a service's configuration")
      ->required();
  check.add_option("--as", given->second, "What it is (default: by its keys)")
      ->check(CLI::IsMember({"nets", "credentials", "control", "relay"}));
}

}  // namespace wilco::ctl
