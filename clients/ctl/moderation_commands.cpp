#include <fmt/core.h>
#include <google/protobuf/util/time_util.h>

#include "clients/ctl/format.h"
#include "clients/ctl/tables.h"
#include "clients/ctl/tool.h"
#include "libs/config/flags.h"

namespace wilco::ctl {
namespace {

// ROOM PLAYER, or --all-rooms PLAYER.
template <typename Request>
void add_target(CLI::App& command, Request& request) {
  add_text(command, "ROOM", request.mutable_room(), "The room; leave it out with --all-rooms")->required();
  add_text(command, "PLAYER", request.mutable_player(), "The player's id");
  command.add_flag("--all-rooms")->description("Every room that the key may touch");
  command.parse_complete_callback([&] {
    request.set_all_rooms(command.count("--all-rooms") > 0);
    if (request.all_rooms() == (command.count("PLAYER") > 0)) {
      throw CLI::ValidationError("expected ROOM PLAYER, or --all-rooms PLAYER");
    }
    if (request.all_rooms()) request.mutable_room()->swap(*request.mutable_player());
  });
}

void print_imposed(const char* verb, const v1::Restriction& imposed, std::uint32_t sessions) {
  Tool::say(fmt::format("{} {} in {} until {}{}", verb, imposed.player(),
                        imposed.room().empty() ? imposed.room_prefix() + "*" : imposed.room(),
                        imposed.has_expire_time() ? utc(imposed.expire_time()) : "lifted",
                        sessions == 0 ? " (the player has no session there now)" : ""));
}

template <typename Request, typename Response>
void add_impose(CLI::App& app, Tool& tool, const char* name, const char* help,
                void (*print)(const Response&)) {
  const auto request = std::make_shared<Request>();
  const auto length = std::make_shared<Duration>();
  CLI::App& command = tool.command(app, name, help, [=, &tool] {
    if (*length > Duration::zero()) {
      *request->mutable_duration() = google::protobuf::util::TimeUtil::NanosecondsToDuration(length->count());
    }
    return tool.ask<Response>(*request, print);
  });
  add_target(command, *request);
  config::add_duration(command, "--for", *length, "As in 30s, 10m, 2h or 7d (default: until lifted)");
  add_text(command, "--reason", request->mutable_reason(), "Why");
}

void print_lifted(const std::string& player, const char* noun, bool lifted, bool still) {
  Tool::say(fmt::format("{} {} on {}{}", lifted ? "lifted the" : "there was no such", noun, player,
                        still ? "; one that covers all rooms still holds (see --all-rooms)" : ""));
}

template <typename Request, typename Response>
void add_lift(CLI::App& app, Tool& tool, const std::string& noun, bool (Response::*still)() const) {
  const auto request = std::make_shared<Request>();
  const auto lift = [=, &tool] {
    return tool.ask<Response>(*request, [&](const Response& response) {
      print_lifted(request->player(), noun.c_str(), response.lifted(), (response.*still)());
    });
  };
  add_target(tool.command(app, "un" + noun, "Lift a " + noun, lift), *request);
}

template <typename Request, typename Response>
void add_listing(CLI::App& app, Tool& tool, const std::string& name, void (*print)(const Response&)) {
  const auto request = std::make_shared<Request>();
  add_text(tool.command(app, name, "List " + name, [=, &tool] { return tool.show_list(*request, print); }),
           "ROOM", request->mutable_room(), "Only those that hold in this room");
}

}  // namespace

void add_moderation_commands(CLI::App& app, Tool& tool) {
  add_impose<v1::MutePlayerRequest, v1::MutePlayerResponse>(
      app, tool, "mute", "Stop a player transmitting", [](const v1::MutePlayerResponse& response) {
        print_imposed("muted", response.mute(), response.sessions());
      });
  add_lift<v1::UnmutePlayerRequest>(app, tool, "mute", &v1::UnmutePlayerResponse::still_muted);
  add_listing<v1::ListMutesRequest, v1::ListMutesResponse>(
      app, tool, "mutes", [](const v1::ListMutesResponse& list) { print_restrictions(list.mutes()); });

  const auto kick = std::make_shared<v1::KickPlayerRequest>();
  CLI::App& command = tool.command(app, "kick", "End a player's session and tell them why", [kick, &tool] {
    return tool.tell<v1::KickPlayerResponse>(*kick,
                                             fmt::format("kicked {} from {}", kick->player(), kick->room()));
  });
  add_room(command, kick->mutable_room());
  add_player(command, kick->mutable_player());
  add_text(command, "--reason", kick->mutable_reason(), "Shown to the player");

  add_impose<v1::BanPlayerRequest, v1::BanPlayerResponse>(
      app, tool, "ban", "Kick a player and refuse their admission",
      [](const v1::BanPlayerResponse& response) {
        print_imposed("banned", response.ban(), response.sessions());
      });
  add_lift<v1::UnbanPlayerRequest>(app, tool, "ban", &v1::UnbanPlayerResponse::still_banned);
  add_listing<v1::ListBansRequest, v1::ListBansResponse>(
      app, tool, "bans", [](const v1::ListBansResponse& list) { print_restrictions(list.bans()); });
}

}  // namespace wilco::ctl
