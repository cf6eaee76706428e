#include "clients/bench/audio/client_room.h"

namespace wilco::bench {

std::unique_ptr<sdk::Client> ClientRoom::join(sdk::ClientOptions options) {
  auto client = or_throw(sdk::Client::create(std::move(options)));
  game_.admit(++players_);
  or_throw(client->join(wire::format_token(game_.token(players_ - 1))));
  while (const auto event = client->wait_event(std::chrono::seconds(30))) {
    if (std::holds_alternative<sdk::Connected>(*event)) return client;
  }
  throw std::runtime_error("a client could not join: " + client->hud().message);
}

}  // namespace wilco::bench
