#pragma once

#include <gtest/gtest.h>

#include "tests/support/local_relay.h"
#include "tests/unit/sdk/player.h"

namespace wilco::testing {

// Two teammates on a real relay, Alice 10 m to Bob's left.
struct SdkRoom : ::testing::Test {
  SdkRoom() {
    must(alice->join(relay.admit(alice_session)));
    must(bob->join(relay.admit(bob_session)));
    table.until_told<sdk::Connected>(alice);
    table.until_told<sdk::Connected>(bob);
  }

  void set_net(const model::Net& net) {
    model::NetTable nets = model::default_nets();
    nets.push_back(net);
    relay.update({.nets = nets});
    table.until([&] { return alice->nets().size() == nets.size() && bob->nets().size() == nets.size(); });
  }

  LocalRelay relay;
  model::Session alice_session{.player = "alice",
                               .callsign = "Viper",
                               .team = "blue",
                               .has_position = true,
                               .coordinates = {{-10, 0, 0}}};
  model::Session bob_session{
      .player = "bob", .team = "blue", .has_position = true, .coordinates = {{0, 0, 0}}};
  Player alice;
  Player bob;
  Table table{&alice, &bob};
};

}  // namespace wilco::testing
