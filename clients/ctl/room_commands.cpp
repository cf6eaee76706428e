#include "clients/ctl/format.h"
#include "clients/ctl/tables.h"
#include "clients/ctl/tool.h"
#include "libs/rpc/room_messages.h"

namespace wilco::ctl {
namespace {

void print_formations(const v1::ListFormationsResponse& list) {
  Table table({"FORMATION", "LEVEL", "PARENT", "ANCHOR", "MEMBERS"});
  for (const v1::Formation& formation : list.formations()) {
    table.add({formation.id(), short_name(v1::FormationLevel_Name(formation.level()), "FORMATION_LEVEL_"),
               formation.parent(), formation.anchor(), joined(formation.members())});
  }
  table.print();
}

void add_room_group(CLI::App& app, Tool& tool) {
  CLI::App& group = *app.add_subcommand("room", "Matches and worlds")->require_subcommand(1);
  tool.command(group, "list", "List rooms",
               [&tool] { return tool.show_list(v1::ListRoomsRequest(), print_rooms); });

  const auto create = std::make_shared<v1::CreateRoomRequest>();
  create->set_request_id(rpc::new_request_id());
  CLI::App& create_command = tool.command(
      group, "create", "Create a room that stays until deleted",
      [create, &tool] { return tool.tell<v1::CreateRoomResponse>(*create, "created " + create->room()); });
  add_room(create_command, create->mutable_room());
  add_text(create_command, "--region", create->mutable_region(), "Prefer relays with this label");

  const auto remove = std::make_shared<v1::DeleteRoomRequest>();
  add_room(tool.command(group, "delete", "End a room with all its sessions",
                        [remove, &tool] {
                          return tool.tell<v1::DeleteRoomResponse>(*remove, "deleted " + remove->room());
                        }),
           remove->mutable_room());

  const auto state = std::make_shared<v1::SetRoomStateRequest>();
  const auto file = std::make_shared<std::string>();
  CLI::App& state_command =
      tool.command(group, "set-state", "Make a room match a file", [=, &tool]() -> Status {
        WILCO_TRY(read_json_file(*file, *state));
        state->set_max_response_bytes(rpc::kAnyResponseBytes);
        return tool.ask<v1::SetRoomStateResponse>(
            *state, [](const auto& response) { print_admissions(response.admissions()); });
      });
  add_room(state_command, state->mutable_room());
  state_command.add_option("-f,--file", *file, "A SetRoomStateRequest as JSON")->required();
}

void add_formation_group(CLI::App& app, Tool& tool) {
  CLI::App& group = *app.add_subcommand("formation", "Elements, flights and packages")->require_subcommand(1);
  const auto list = std::make_shared<v1::ListFormationsRequest>();
  add_room(tool.command(group, "list", "List a room's formations",
                        [list, &tool] { return tool.show_list(*list, print_formations); }),
           list->mutable_room());

  const auto set = std::make_shared<v1::UpdateFormationsRequest>();
  v1::Formation* formation = set->add_formations();
  CLI::App& set_command = tool.command(group, "set", "Create a formation, or replace it whole", [=, &tool] {
    return tool.tell<v1::UpdateFormationsResponse>(*set, "set " + formation->id());
  });
  add_room(set_command, set->mutable_room());
  add_text(set_command, "FORMATION", formation->mutable_id(), "Its id")->required();
  add_choice(set_command, "--level", *v1::FormationLevel_descriptor(), "FORMATION_LEVEL_", "Default: flight",
             [formation](int level) { formation->set_level(static_cast<v1::FormationLevel>(level)); });
  add_text(set_command, "--parent", formation->mutable_parent(), "A formation of a higher level");
  add_text(set_command, "--anchor", formation->mutable_anchor(), "Its lead's player id");
  add_texts(set_command, "--members", formation->mutable_members(), "Its other players");

  const auto remove = std::make_shared<v1::UpdateFormationsRequest>();
  CLI::App& remove_command = tool.command(group, "remove", "Remove formations", [remove, &tool] {
    return tool.tell<v1::UpdateFormationsResponse>(*remove, "removed " + joined(remove->remove()));
  });
  add_room(remove_command, remove->mutable_room());
  add_texts(remove_command, "FORMATION", remove->mutable_remove(), "Their ids")->required();
}

void add_voice(CLI::App& app, Tool& tool) {
  const auto room = std::make_shared<v1::UpdateRoomRequest>();
  const auto setting = std::make_shared<std::string>();
  CLI::App& command =
      tool.command(app, "voice", "Switch voice on or off, for the server or a room", [=, &tool, &app] {
        room->set_voice_enabled(*setting == "on");
        if (app.get_subcommand("voice")->count("--room") > 0) {
          return tool.tell<v1::UpdateRoomResponse>(*room, "voice is " + *setting + " for " + room->room());
        }
        v1::UpdateServerRequest server;
        server.set_voice_enabled(room->voice_enabled());
        return tool.tell<v1::UpdateServerResponse>(server, "voice is " + *setting + " for the server");
      });
  command.add_option("SETTING", *setting)
      ->required()
      ->transform(CLI::IsMember({"on", "off"}, CLI::ignore_case));
  add_text(command, "--room", room->mutable_room(), "Only this room");
}

}  // namespace

void add_room_commands(CLI::App& app, Tool& tool) {
  add_room_group(app, tool);
  add_formation_group(app, tool);
  add_voice(app, tool);
}

}  // namespace wilco::ctl
