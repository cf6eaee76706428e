// Lets tests/e2e/test_game_library.py drive wilco::game: a command a line in, an event a line out.

#include <array>
#include <iostream>
#include <sstream>
#include <thread>

#include "clients/game/game.h"

namespace {

using namespace wilco::game;

void obey(Voice& voice, const std::string& line) {
  std::istringstream words(line);
  std::string verb;
  std::string room;
  std::string player;
  std::string word;
  words >> verb >> room >> player >> word;
  if (verb == "join") voice.join(room, {.id = player, .team = word, .position = Position{}});
  if (verb == "misjoin") voice.join(room, {.id = player, .private_nets = {"no-such-net"}});
  if (verb == "latin1") voice.join(room, {.id = player, .callsign = "Vip\xE8re"});
  if (verb == "restate") voice.set_room(room, {.players = {{.id = player, .team = word}}});
  if (verb == "misstate") voice.set_room(room, {.players = {{.id = ""}}});
  if (verb == "miskick") voice.kick(room, player, std::string(5000, 'x'));
  if (verb == "misplace")
    voice.update(room, player, {.position = Position{99, 0, 0}, .private_nets = Ids{"no-such-net"}});
  if (verb == "rename") voice.update(room, player, {.callsign = word, .transmit_nets = kAllNets});
  if (verb == "spawn") voice.update(room, player, {.position = Position{}});
  if (verb == "wing")
    voice.update_formations(room,
                            {{.id = player,
                              .level = wilco::model::FormationLevel::kElement,
                              .parent = "viper",
                              .members = {word}}},
                            {});
  if (verb == "disband") voice.update_formations(room, {}, {player});
  if (verb == "move") voice.move(room, player, {std::stod(word), 0, 0});
  if (verb == "despawn") voice.update(room, player, {.position = kNoPosition});
  if (verb == "team") voice.update(room, player, {.team = word});
  if (verb == "lead")
    voice.update_formations(room, {{.id = "viper", .anchor = player, .members = {word}}}, {});
  if (verb == "leave") voice.leave(room, player);
  if (verb == "mute") voice.mute({room, player});
  if (verb == "unmute") voice.unmute(room, player);
  if (verb == "kick") voice.kick(room, player, word);
  if (verb == "ban") voice.ban({.player = player});
  if (verb == "unban") voice.unban("", player);
  if (verb == "nets") voice.set_nets(room, {wilco::model::make_net(player, wilco::model::NetKind::kGlobal)});
  if (verb == "close") voice.close_room(room);
}

void print_events(Voice& voice) {
  constexpr std::array kKinds{"applied", "pending", "failed", "token", "refused", "outage", "restored"};
  for (const Event& event : voice.poll()) {
    std::cout << kKinds.at(static_cast<std::size_t>(event.kind)) << '\t'
              << static_cast<std::uint64_t>(event.ticket) << '\t' << event.player << '\t' << event.text
              << '\n'
              << std::flush;
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const auto voice = Voice::open(argv[1]);
  if (!voice.ok()) return 2;
  std::jthread printer([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(5)))
      print_events(**voice);
  });
  for (std::string line; std::getline(std::cin, line);) obey(**voice, line);
  return (*voice)->flush(std::chrono::seconds(30)) ? 0 : 1;
}
