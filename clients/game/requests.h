#pragma once

#include "clients/game/game.h"
#include "wilco/v1/game.pb.h"

namespace wilco::game {

void to_proto(const Player& player, v1::Session& out);
void to_proto(const Formation& formation, v1::Formation& out);
void to_proto(const PlayerChange& change, v1::UpdateSessionRequest& out);

}  // namespace wilco::game
