#include <fmt/core.h>

#include "services/control/core/rooms.h"
#include "tests/unit/control_core/harness.h"

namespace wilco::control {
namespace {

class Budget : public ControlTest {
 protected:
  Budget() {
    options.limits.state_mib = 1;
    restart();
    attach("a");
  }

  // Admits players with long block lists until one is refused.
  std::string fill(const std::string& room, const std::string& prefix = "") {
    const std::vector<std::string> blocked(200, std::string(64, 'x'));
    for (int seat = 0;; ++seat) {
      const auto token = write([&](World& w) {
        w.caller.room_prefix = prefix;
        return admit(w, room, {{.player = fmt::format("p{}", seat), .blocked_players = blocked}});
      });
      if (!token.ok()) return token.error().message;
    }
  }
  std::string fill_rooms(const std::string& prefix) {
    for (int room = 0;; ++room) {
      std::string refusal = fill(fmt::format("{}{}", prefix, room), prefix);
      if (!refusal.contains("state of room")) return refusal;
    }
  }
};

TEST_F(Budget, NoRoomAndNoKeyWithAPrefixCanTakeItAll) {
  EXPECT_THAT(fill("r"), HasSubstr("the state of room \"r\" would pass the limit of 0.25 MiB"));
  EXPECT_THAT(fill_rooms("eu-"), HasSubstr("full share"));
  join("us-1", {.player = "ann"});
}

TEST_F(Budget, AFullServerStillTakesModerationAndFreesAllThatItCounted) {
  EXPECT_THAT(fill_rooms(""),
              HasSubstr("all rooms would pass the limit of 1 MiB; control's --max-state-mib"));
  const std::size_t full = world().state.usage.bytes();
  EXPECT_LE(full, options.limits.state_bytes());
  restart();
  reattach("a");
  EXPECT_EQ(world().state.usage.bytes(), full);

  for (int i = 0; i < 80; ++i) sanction({Sanction::kBan, "0", fmt::format("eve{}", i)});
  EXPECT_GT(world().state.usage.bytes(), options.limits.state_bytes());
  EXPECT_TRUE(change("0", {.player = "p0", .team = std::string(64, 't')}, {kTeam}).ok());
  while (!world().state.rooms.empty())
    ASSERT_TRUE(
        write([](World& w) { return delete_room(w, std::string(w.state.rooms.begin()->first)); }).ok());
  EXPECT_EQ(world().state.usage.bytes(), 0);
}

}  // namespace
}  // namespace wilco::control
