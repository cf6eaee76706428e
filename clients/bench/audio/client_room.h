#pragma once

#include "clients/bench/common/deployment.h"
#include "clients/bench/fanout/game_server.h"
#include "wilco/client.h"

namespace wilco::bench {

// A room on the shipped servers, with one net on which ten may talk at once.
class ClientRoom {
 public:
  // Returns when it is connected. Each call is a new player.
  std::unique_ptr<sdk::Client> join(sdk::ClientOptions options);

 private:
  Deployment deployment_{Deployment::Options{}};
  GameServer game_{deployment_.credentials("game"), workload_named("crowd")};
  Player players_ = 0;
};

}  // namespace wilco::bench
