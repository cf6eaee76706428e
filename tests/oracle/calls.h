#pragma once

// Calls of the API on one room, drawn at random so that they take every route to another team.

#include <variant>

#include "services/control/core/room_state.h"
#include "tests/support/seeded_random.h"

namespace wilco::oracle {

using Ids = std::vector<std::string>;

struct Admit {
  control::SessionSpec spec;
};
struct Update {
  control::SessionSpec spec;
  control::SessionMask mask;
};
struct Remove {
  std::string player;
};
struct Kick {
  std::string player;
};
struct Mute {
  std::string player;
  bool muted = false;
};
struct UpdateFormations {
  std::vector<control::FormationSpec> formations;
  Ids remove;
};
struct SetNets {
  model::NetTable nets;
};
struct UpdateNetMembers {
  std::string net;
  Ids add;
  Ids remove;
};
struct SetRoomState {
  std::vector<control::SessionSpec> sessions;
  std::vector<control::FormationSpec> formations;
  std::optional<model::NetTable> nets;
};
using Call = std::variant<Admit, Update, Remove, Kick, Mute, UpdateFormations, SetNets, UpdateNetMembers,
                          SetRoomState>;

class CallMaker {
 public:
  CallMaker(testing::SeededRandom& random, Ids players) : random_(random), players_(std::move(players)) {}

  // Control will refuse some, such as an update of a player who has left.
  Call next();
  control::SessionSpec session(const std::string& player);
  // The built-in nets, one for packages, and private ones.
  model::NetTable table();

 private:
  Ids some_players(double chance);
  control::FormationSpec formation(const std::string& id);
  SetRoomState room_state();

  testing::SeededRandom& random_;
  Ids players_;
  model::NetTable last_table_;
};

// Returns the tokens and refusals that the call gave.
Result<std::vector<control::Admission>> run(control::World& world, const std::string& room, const Call& call);

std::string describe(const Call& call);

}  // namespace wilco::oracle
