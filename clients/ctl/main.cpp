#include <fmt/core.h>
#include <grpc/support/log.h>

#include "clients/ctl/tool.h"
#include "libs/config/flags.h"
#include "libs/model/text.h"

namespace wilco::ctl {
namespace {

constexpr int kBadInput = 2;
constexpr int kPending = 6;
constexpr const char* kExitCodes =
    "Exit codes: 0 done, 1 failed, 2 bad input, 3 not found, 4 not allowed, 5 control unavailable,\n"
    "6 stored but pending, 7 conflict or limit.";

int exit_code(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalidArgument:
      return kBadInput;
    case ErrorCode::kNotFound:
      return 3;
    case ErrorCode::kPermissionDenied:
    case ErrorCode::kUnauthenticated:
      return 4;
    case ErrorCode::kUnavailable:
      return 5;
    case ErrorCode::kAlreadyExists:
    case ErrorCode::kFailedPrecondition:
    case ErrorCode::kResourceExhausted:
      return 7;
    case ErrorCode::kInternal:
      break;
  }
  return 1;
}

int complain(std::string_view message, int code) {
  std::fflush(stdout);
  fmt::print(stderr, "wilcoctl: {}\n", model::printable(message));
  return code;
}

int run_tool(int argc, char** argv) {
  Tool tool;
  CLI::App app("Administers Wilco through its control service", "wilcoctl");
  app.fallthrough()->require_subcommand(0, 1)->footer(kExitCodes);
  app.set_version_flag("--version", WILCO_VERSION);
  app.add_option("--credentials", tool.credentials_file, "A credentials file, such as control's admin.yaml")
      ->type_name("FILE")
      ->envname("WILCO_CREDENTIALS");
  app.add_option("-o,--output", tool.output, "The form of results")
      ->transform(CLI::IsMember({"table", "json"}, CLI::ignore_case))
      ->capture_default_str();
  config::add_duration(app, "--timeout", tool.timeout, "How long to keep trying each call")
      ->default_str("10s");
  for (const auto add : {add_watch_commands, add_session_commands, add_moderation_commands, add_net_commands,
                         add_room_commands, add_admin_commands, add_config_commands}) {
    add(app, tool);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    return complain(fmt::format("{} (see --help)", error.what()), kBadInput);
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return kBadInput;
  }

  gpr_set_log_function(
      [](gpr_log_func_args* /*entry*/) {});  // Its complaints also come back as the call's status.
  const Status status = tool.run();
  if (!status.ok()) return complain(status.error().message, exit_code(status.error().code));
  if (tool.pending)
    return complain("pending: this is stored, and takes effect as the relays catch up", kPending);
  return 0;
}

}  // namespace
}  // namespace wilco::ctl

int main(int argc, char** argv) { return wilco::ctl::run_tool(argc, argv); }
