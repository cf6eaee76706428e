#include <fmt/core.h>

#include "clients/ctl/format.h"
#include "clients/ctl/tables.h"
#include "clients/ctl/tool.h"
#include "libs/config/net_table.h"

namespace wilco::ctl {
namespace {

struct NetArguments {
  std::string room;  // Empty: the server's defaults.
  std::string file;
  bool merge = false;
  rpc::Repeated<std::string> ids;

  std::string target() const { return room.empty() ? "the default nets" : "the nets of " + room; }
};

Status list_nets(Tool& tool, const NetArguments& given) {
  const auto print = [](const auto& response) { print_nets(response.nets()); };
  if (given.room.empty()) return tool.ask<v1::ListDefaultNetsResponse>(v1::ListDefaultNetsRequest(), print);
  v1::ListNetsRequest request;
  request.set_room(given.room);
  return tool.ask<v1::ListNetsResponse>(request, print);
}

// Sends the request for a room, or the one for the server, after `fill` has completed it.
template <typename RoomRequest, typename RoomResponse, typename ServerRequest, typename ServerResponse>
Status change_nets(Tool& tool, const NetArguments& given, const std::string& done, const auto& fill) {
  if (given.room.empty()) {
    ServerRequest request;
    fill(request);
    return tool.tell<ServerResponse>(request, done);
  }
  RoomRequest request;
  request.set_room(given.room);
  fill(request);
  return tool.tell<RoomResponse>(request, done);
}

Status set_nets(Tool& tool, const NetArguments& given, const std::optional<model::NetTable>& nets) {
  return change_nets<v1::SetNetsRequest, v1::SetNetsResponse, v1::SetDefaultNetsRequest,
                     v1::SetDefaultNetsResponse>(
      tool, given, (nets ? "replaced " : "reset ") + given.target(), [&](auto& request) {
        if (nets) rpc::to_proto(*nets, *request.mutable_nets()->mutable_nets());
      });
}

Status edit_nets(Tool& tool, const NetArguments& given, const model::NetTable& nets) {
  return change_nets<v1::UpdateNetsRequest, v1::UpdateNetsResponse, v1::UpdateDefaultNetsRequest,
                     v1::UpdateDefaultNetsResponse>(tool, given, "changed " + given.target(),
                                                    [&](auto& request) {
                                                      rpc::to_proto(nets, *request.mutable_nets());
                                                      *request.mutable_remove() = given.ids;
                                                    });
}

// The API lets an unknown id pass, so that a retry is safe; from a person it is a typing mistake.
Status remove_nets(Tool& tool, const NetArguments& given) {
  const auto known = net_ids(tool, given.room);
  WILCO_TRY(known);
  for (const std::string& id : given.ids) {
    if (!known->contains(id))
      return Error{ErrorCode::kNotFound, fmt::format("{} have no net \"{}\"", given.target(), id)};
  }
  return edit_nets(tool, given, {});
}

Status apply_nets(Tool& tool, const NetArguments& given) {
  const auto nets = config::load_net_file(given.file == "-" ? "/dev/stdin" : given.file);
  WILCO_TRY(nets);
  return given.merge ? edit_nets(tool, given, *nets) : set_nets(tool, given, *nets);
}

void add_members(CLI::App& group, Tool& tool) {
  const auto request = std::make_shared<v1::UpdateNetMembersRequest>();
  CLI::App& command =
      tool.command(group, "members", "Add and remove members of a private net", [request, &tool]() -> Status {
        if (request->add().empty() && request->remove().empty())
          return invalid_argument("give --add or --remove");
        return tool.tell<v1::UpdateNetMembersResponse>(*request, "changed the members of " + request->net());
      });
  add_room(command, request->mutable_room());
  add_text(command, "NET", request->mutable_net(), "The net's id")->required();
  add_texts(command, "--add", request->mutable_add(), "Players to add");
  add_texts(command, "--remove", request->mutable_remove(), "Players to remove");
}

}  // namespace

Result<std::set<std::string>> net_ids(Tool& tool, const std::string& room) {
  v1::ListNetsRequest request;
  request.set_room(room);
  v1::ListNetsResponse of_room;
  v1::ListDefaultNetsResponse defaults;
  WILCO_TRY(room.empty() ? tool.call(v1::ListDefaultNetsRequest(), defaults) : tool.call(request, of_room));
  std::set<std::string> ids;
  for (const v1::Net& net : room.empty() ? defaults.nets() : of_room.nets()) ids.insert(net.id());
  return ids;
}

void add_net_commands(CLI::App& app, Tool& tool) {
  CLI::App& group =
      *app.add_subcommand("net", "The server's default nets, or a room's")->require_subcommand(1);
  const auto given = std::make_shared<NetArguments>();
  const auto add = [&](const char* name, const char* help, Tool::Action action) -> CLI::App& {
    CLI::App& command = tool.command(group, name, help, std::move(action));
    // An unset shell variable must not turn a change to one room into a change to all.
    add_text(command, "--room", &given->room, "This room's nets instead of the defaults")
        ->check([](const std::string& room) { return room.empty() ? "it is empty" : ""; });
    return command;
  };
  add("list", "List nets", [=, &tool] { return list_nets(tool, *given); });
  CLI::App& apply =
      add("apply", "Replace the table with a file's", [=, &tool] { return apply_nets(tool, *given); });
  apply.add_option("-f,--file", given->file, "YAML with a top-level nets: list; - is standard input")
      ->required();
  apply.add_flag("--merge", given->merge, "Keep the nets that the file does not name");
  add_texts(add("remove", "Remove nets", [=, &tool] { return remove_nets(tool, *given); }), "NET",
            &given->ids, "Their ids")
      ->required();
  add("reset", "Return a room to the defaults, or those to the built-in four",
      [=, &tool] { return set_nets(tool, *given, std::nullopt); });
  add_members(group, tool);
}

}  // namespace wilco::ctl
