#pragma once

#include <memory>
#include <thread>

#include "clients/bench/fanout/workload.h"
#include "libs/config/credentials.h"
#include "libs/wire/token.h"

namespace wilco::rpc {
class ControlClient;
}

namespace wilco::bench {

// A workload's rooms at control: it admits the players, streams their positions, and deletes the rooms after.
class GameServer {
 public:
  GameServer(config::Credentials credentials, const Workload& workload);
  ~GameServer();

  // Admits those up to `count` that it has not yet.
  void admit(std::uint32_t count);
  // The session of one who has left would expire, so the player is admitted anew if wanted again.
  void forget_from(Player player) { tokens_.resize(player); }
  const wire::Token& token(Player player) const { return tokens_.at(player); }
  // Ten positions a second for each of the first `count` players. 0 stops.
  void fly(std::uint32_t count);

 private:
  std::string room_name(std::uint32_t room) const;
  void create_room(std::uint32_t room);
  void stream_positions(std::uint32_t rooms, const std::stop_token& stop);

  std::unique_ptr<rpc::ControlClient> client_;
  const Workload& workload_;
  std::string prefix_;
  std::uint32_t rooms_ = 0;
  std::vector<wire::Token> tokens_;
  std::jthread flights_;
};

}  // namespace wilco::bench
