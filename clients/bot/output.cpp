#include "clients/bot/output.h"

#include <iostream>
#include <nlohmann/json.hpp>

namespace wilco::bot {
namespace {

using Json = nlohmann::ordered_json;

// Escaped to ASCII, so that no player's name can steer a terminal.
void print_line(const Json& line) {
  std::cout << line.dump(-1, ' ', true, Json::error_handler_t::replace) << '\n' << std::flush;
}

Json talker_line(const char* event, const sdk::Talker& talker) {
  return {{"event", event}, {"net", talker.net}, {"callsign", talker.callsign}, {"player", talker.player}};
}

}  // namespace

void print_event(const sdk::Event& event) {
  if (const auto* connected = std::get_if<sdk::Connected>(&event)) {
    print_line({{"event", "connected"}, {"relay", connected->relay}});
  } else if (const auto* started = std::get_if<sdk::TransmissionStarted>(&event)) {
    Json line = talker_line("transmission_start", started->talker);
    if (!started->talker.subtitle.empty()) line["subtitle"] = started->talker.subtitle;
    print_line(line);
  } else if (const auto* ended = std::get_if<sdk::TransmissionEnded>(&event)) {
    print_line(talker_line("transmission_end", ended->talker));
  } else if (const auto* refused = std::get_if<sdk::Refused>(&event)) {
    print_line({{"event", "refused"}, {"reason", to_string(refused->reason)}, {"net", refused->net}});
  } else if (const auto* gone = std::get_if<sdk::Disconnected>(&event)) {
    print_line({{"event", "disconnected"}, {"reason", to_string(gone->reason)}, {"message", gone->message}});
  }
}

void print_stats(const sdk::Stats& stats) {
  print_line({{"event", "stats"},
              {"frames_sent", stats.frames_sent},
              {"frames_received", stats.frames_received},
              {"frames_concealed", stats.frames_concealed},
              {"frames_recovered", stats.frames_recovered},
              {"frames_dropped", stats.frames_dropped}});
}

}  // namespace wilco::bot
