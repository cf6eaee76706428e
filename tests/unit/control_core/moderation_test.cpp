#include "services/control/core/room_state.h"
#include "services/control/core/rooms.h"
#include "tests/unit/control_core/harness.h"

namespace wilco::control {
namespace {

class Moderation : public ControlTest {
 protected:
  Moderation() {
    options.room_ttl = 1s;
    restart();
    attach("a");
  }

  void let_room_expire() {
    ASSERT_TRUE(write([](World& w) { return set_room_state(w, {"r"}); }).ok());
    pass(3s);
    ASSERT_FALSE(world().state.rooms.contains("r"));
  }
  void skip(std::chrono::days days) {
    wall += days;
    pass(1s);
  }
  std::string refusal_of(const std::string& player) {
    return write([&](World& w) { return set_room_state(w, {"r", "", {{{.player = player}}}}); })
        ->at(0)
        .refusal;
  }
  void store(const Record& record) { disk[name_of(record)] = body_of(record); }
};

TEST_F(Moderation, AMuteWithNoEndLapsesOnlyAMonthAfterItsRoomWasLastThere) {
  join("r", {.player = "ann"});
  sanction({Sanction::kMute, "r", "ann"});
  sanction({Sanction::kBan, "r", "eve"});
  let_room_expire();
  skip(std::chrono::days(29));
  join("r", {.player = "ann"});
  skip(std::chrono::days(29));
  EXPECT_EQ(seen("r", "ann").muted_for, model::kUntilLifted);

  let_room_expire();
  restart();
  reattach("a");
  skip(std::chrono::days(31));
  join("r", {.player = "ann"});
  EXPECT_EQ(seen("r", "ann").muted_for, 0s);
  EXPECT_THAT(refusal_of("eve"), HasSubstr("banned"));
}

TEST_F(Moderation, AKickThatAnEarlierReleaseStoredHoldsUntilAnAdmission) {
  join("r", {.player = "ann"});
  store(ExpulsionRecord{"r", "eve", {{}, model::CloseReason::kKicked}, wall});
  restart();
  reattach("a");
  EXPECT_THAT(refusal_of("eve"), HasSubstr("kicked"));
  join("r", {.player = "eve"});
  restart();
  reattach("a");
  EXPECT_TRUE(held("r").sessions.contains("eve"));
}

TEST_F(Moderation, SessionsFromABackupEndUnderLaterBansAndKicks) {
  for (const char* player : {"ann", "eve", "mal"}) join("r", {.player = player});
  store(RestrictionRecord{.key = {Sanction::kBan, "", "eve"}});
  store(RestrictionRecord{.key = {Sanction::kKick, "r", "mal"}, .created = wall + 1s});
  restart();
  reattach("a");
  EXPECT_THAT(held("r").sessions, ElementsAre(::testing::Key("ann")));
}

}  // namespace
}  // namespace wilco::control
