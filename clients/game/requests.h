#pragma once

#include "clients/game/game.h"
#include "wilco/v1/game.pb.h"

namespace wilco::game {

void to_proto(const Player& player, v1::Session& out);
void to_proto(const Formation& formation, v1::Formation& out);
void to_proto(const PlayerChange& change, v1::UpdateSessionRequest& out);

// Names the field at fault. Control could say only that it cannot read the request.
Status check_utf8(const google::protobuf::Message& request);

}  // namespace wilco::game
