#include <fmt/core.h>

#include "clients/ctl/tables.h"
#include "clients/ctl/tool.h"
#include "libs/model/text.h"
#include "libs/rpc/room_messages.h"

namespace wilco::ctl {
namespace {

// Each flag, with the field of Session that it sets.
constexpr std::array<std::pair<const char*, const char*>, 9> kSessionFlags{
    {{"--callsign", "callsign"},
     {"--team", "team"},
     {"--position", "position"},
     {"--formation", "formation"},
     {"--transmit-nets", "transmit_nets"},
     {"--priority", "priority"},
     {"--monitor", "monitor"},
     {"--block", "blocked_players"},
     {"--private-nets", "private_nets"}}};

void read_position(const std::string& text, v1::Session& session) {
  if (text.empty()) return;
  std::array<double, 3> at{};
  std::array<char, 2> commas{};
  std::istringstream input(text);
  input >> at[0] >> commas[0] >> at[1] >> commas[1] >> at[2];
  if (!input || commas != std::array{',', ','} || input >> commas[0]) {
    throw CLI::ValidationError("--position", "expected three finite numbers, as in 100,-20.5,3000");
  }
  rpc::to_proto(model::Vec3{at[0], at[1], at[2]}, *session.mutable_position());
}

void add_session_flags(CLI::App& command, v1::Session& session) {
  add_player(command, session.mutable_player());
  add_text(command, "--callsign", session.mutable_callsign(), "What listeners see (default: the player id)");
  add_text(command, "--team", session.mutable_team(), "The team");
  command
      .add_option_function<std::string>(
          "--position", [&](const std::string& text) { read_position(text, session); }, "In metres")
      ->type_name("X,Y,Z");
  add_text(command, "--formation", session.mutable_formation(), "An unknown one is created, as a flight");
  add_texts(command, "--transmit-nets", session.mutable_transmit_nets()->mutable_ids(),
            "The only nets it may speak on, besides ATC; '' for none");
  command.add_option_function<int>(
      "--priority", [&](int value) { session.set_priority(value); },
      "A higher one takes a full net's slot from a lower");
  command.add_flag_function(
      "--monitor", [&](std::int64_t on) { session.set_monitor(on > 0); }, "Hear every audience");
  add_texts(command, "--block", session.mutable_blocked_players(), "Players it does not hear");
  add_texts(command, "--private-nets", session.mutable_private_nets(), "Private nets it is a member of");
  command.parse_complete_callback([&] {
    if (command.count("--transmit-nets") == 0) session.clear_transmit_nets();
  });
}

void print_session(const v1::Session& session) {
  v1::ListSessionsResponse list;
  *list.add_sessions() = session;
  print_sessions(list);
}

// Not an error: the net may be added later.
void warn_of_unknown_nets(Tool& tool, const std::string& room, const v1::Session& session) {
  if (session.transmit_nets().ids().empty()) return;
  const auto known = net_ids(tool, room);
  for (const std::string& id : session.transmit_nets().ids()) {
    if (known.ok() && !known->contains(id))
      fmt::print(stderr, "wilcoctl: warning: the room has no net {}\n", model::quoted(id));
  }
}

void add_admit(CLI::App& group, Tool& tool) {
  const auto request = std::make_shared<v1::AdmitSessionRequest>();
  request->set_request_id(rpc::new_request_id());
  CLI::App& command =
      tool.command(group, "admit", "Admit a player and print their join token", [request, &tool] {
        Status status = tool.ask<v1::AdmitSessionResponse>(
            *request, [](const auto& response) { Tool::say(response.token()); });
        if (status.ok()) warn_of_unknown_nets(tool, request->room(), request->session());
        tool.pending = false;  // The token is good: its client waits for the relay.
        return status;
      });
  add_room(command, request->mutable_room());
  add_session_flags(command, *request->mutable_session());
  add_text(command, "--region", request->mutable_region(), "Where to place the room, if this creates it");
  add_text(command, "--request-id", request->mutable_request_id(),
           "A repeat with the same id prints the same token");
}

void add_admit_batch(CLI::App& group, Tool& tool) {
  const auto request = std::make_shared<v1::BatchAdmitSessionsRequest>();
  const auto file = std::make_shared<std::string>();
  CLI::App& command =
      tool.command(group, "admit-batch", "Admit the players in a file", [=, &tool]() -> Status {
        WILCO_TRY(read_json_file(*file, *request));
        if (request->request_id().empty()) request->set_request_id(rpc::new_request_id());
        request->set_max_response_bytes(rpc::kAnyResponseBytes);
        return tool.ask<v1::BatchAdmitSessionsResponse>(
            *request, [](const auto& response) { print_admissions(response.admissions()); });
      });
  add_room(command, request->mutable_room());
  command.add_option("-f,--file", *file, R"(JSON, as {"sessions": [{"player": "ann", "team": "red"}]})")
      ->required();
}

Status update(Tool& tool, const CLI::App& command, v1::UpdateSessionRequest& request) {
  auto& paths = *request.mutable_update_mask()->mutable_paths();
  for (std::string& cleared : paths) std::ranges::replace(cleared, '-', '_');
  for (const auto& [flag, field] : kSessionFlags) {
    if (command.count(flag) == 0) continue;
    if (std::ranges::count(paths, field) > 0)
      return invalid_argument(fmt::format("{} cannot be both set and cleared", field));
    paths.Add(field);
  }
  if (paths.empty()) return invalid_argument("nothing to change; see wilcoctl session update --help");
  warn_of_unknown_nets(tool, request.room(), request.session());
  return tool.ask<v1::UpdateSessionResponse>(request,
                                             [](const auto& response) { print_session(response.session()); });
}

void add_update(CLI::App& group, Tool& tool) {
  const auto request = std::make_shared<v1::UpdateSessionRequest>();
  CLI::App& command = tool.command(
      group, "update", "Change a session, with no reconnect",
      [request, &tool, &group] { return update(tool, *group.get_subcommand("update"), *request); });
  add_room(command, request->mutable_room());
  add_session_flags(command, *request->mutable_session());
  add_texts(command, "--clear", request->mutable_update_mask()->mutable_paths(),
            "Fields to clear, such as team, position, formation, transmit_nets or monitor")
      ->type_name("FIELD,...");
}

}  // namespace

void add_session_commands(CLI::App& app, Tool& tool) {
  CLI::App& group = *app.add_subcommand("session", "Players in a room")->require_subcommand(1);
  add_admit(group, tool);
  add_admit_batch(group, tool);
  add_update(group, tool);

  const auto list = std::make_shared<v1::ListSessionsRequest>();
  add_room(tool.command(group, "list", "List a room's sessions",
                        [list, &tool] { return tool.show_list(*list, print_sessions); }),
           list->mutable_room());

  const auto get = std::make_shared<v1::GetSessionRequest>();
  CLI::App& get_command = tool.command(group, "get", "Show one session", [get, &tool] {
    return tool.ask<v1::GetSessionResponse>(*get,
                                            [](const auto& response) { print_session(response.session()); });
  });
  add_room(get_command, get->mutable_room());
  add_player(get_command, get->mutable_player());

  const auto token = std::make_shared<v1::GetSessionTokenRequest>();
  CLI::App& token_command =
      tool.command(group, "token", "Print a session's latest join token", [token, &tool] {
        return tool.ask<v1::GetSessionTokenResponse>(
            *token, [](const auto& response) { Tool::say(response.token()); });
      });
  add_room(token_command, token->mutable_room());
  add_player(token_command, token->mutable_player());

  const auto remove = std::make_shared<v1::RemoveSessionRequest>();
  CLI::App& remove_command = tool.command(group, "remove", "End a session", [remove, &tool] {
    return tool.tell<v1::RemoveSessionResponse>(*remove, "removed " + remove->player());
  });
  add_room(remove_command, remove->mutable_room());
  add_player(remove_command, remove->mutable_player());
}

}  // namespace wilco::ctl
