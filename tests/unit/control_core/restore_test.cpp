#include "services/control/core/room_state.h"
#include "services/control/core/write_counts.h"
#include "tests/unit/control_core/harness.h"

namespace wilco::control {
namespace {

class Restores : public ControlTest {
 protected:
  Restores() { attach("a"); }

  auto as_game(const auto& command) {
    return write([&](World& w) {
      w.caller = {.writer = "game", .is_operator = false, .caller_id = "one"};
      return command(w);
    });
  }
  void game_admits(const std::string& player, const std::string& team) {
    ++writes;
    ASSERT_TRUE(as_game([&](World& w) {
                  auto token = admit(w, "r", {{.player = player, .team = team}});
                  count_write(w, "r", writes);
                  return token;
                }).ok());
  }
  std::vector<Admission> restore(std::vector<SessionSpec> sessions) {
    return *as_game([&](World& w) { return restore_room(w, {"r", "", sessions}, writes, {}); });
  }

  std::uint64_t writes = 0;
};

TEST_F(Restores, AWriteThatWasLostIsPutBackThoughALaterOneArrivedFirst) {
  game_admits("ann", "red");
  game_admits("gone", "red");
  join("r", {.player = "recorder"});
  const auto backup = disk;
  game_admits("ann", "blue");
  disk = backup;
  restart();
  reattach("a");
  game_admits("bob", "red");
  restore({{{.player = "ann", .team = "blue"}}, {{.player = "bob", .team = "red"}}});
  using ::testing::Key;
  EXPECT_THAT(held("r").sessions, ElementsAre(Key("ann"), Key("bob"), Key("recorder")));
  EXPECT_EQ(seen("r", "ann").team, "blue");
}

TEST_F(Restores, ASessionThatExpiredIsAdmittedAgain) {
  options.session_ttl = 2s;
  restart();
  reattach("a");
  game_admits("ann", "red");
  pass(6s);
  ASSERT_THAT(held("r").sessions, IsEmpty());
  EXPECT_NE(restore({{{.player = "ann", .team = "red"}}}).at(0).token, "");
}

}  // namespace
}  // namespace wilco::control
