#include <gtest/gtest.h>

#include "services/relay/control_link/drain_deadline.h"
#include "services/relay/control_link/held_rooms.h"

namespace wilco::relay {
namespace {

using namespace std::chrono_literals;

model::RoomUpdate snapshot_of(const char* room, std::uint64_t epoch) {
  return {.room = room, .epoch = model::Epoch{epoch}, .snapshot = true};
}

std::string names_in(const HeldRooms& rooms) {
  std::string names;
  for (const model::HeldRoom& held : rooms.list()) names += held.room;
  return names;
}

TEST(HeldRooms, FollowsWhatAWorkerWouldHold) {
  HeldRooms rooms;
  rooms.follow({.rooms = {snapshot_of("a", 1), snapshot_of("b", 1), snapshot_of("c", 1), {.room = "x"}}});
  EXPECT_EQ(names_in(rooms), "abc");
  rooms.follow({.closed_rooms = {"a"}, .rooms = {snapshot_of("b", 2)}});
  rooms.release({{"b", 0, model::Epoch{1}}});
  EXPECT_EQ(names_in(rooms), "bc") << "the room came back before its release was reported";
  rooms.follow({.snapshot = true, .rooms = {{.room = "b"}, {.room = "x"}}});
  EXPECT_EQ(names_in(rooms), "b");
  rooms.release({{"b", 0, model::Epoch{2}}});
  EXPECT_EQ(names_in(rooms), "");
}

TEST(DrainDeadline, OutlastsALateBalancerOnlyWhileAnotherRelayIsUp) {
  const Time start{1h};
  DrainDeadline alone(start, std::nullopt);
  EXPECT_FALSE(alone.has_passed(start + 29s, false));
  EXPECT_TRUE(alone.has_passed(start + 30s, false));

  DrainDeadline waiting(start, std::nullopt);
  EXPECT_FALSE(waiting.has_passed(start + 6min, true));
  EXPECT_FALSE(waiting.has_passed(start + 6min + 5s, false)) << "control may only be restarting";
  EXPECT_TRUE(waiting.has_passed(start + 10min, true));
}

TEST(DrainDeadline, AChosenTimeoutHoldsEitherWay) {
  const Time start{1h};
  EXPECT_TRUE(DrainDeadline(start, 5s).has_passed(start + 5s, true));
  EXPECT_FALSE(DrainDeadline(start, 120s).has_passed(start + 119s, false));
}

}  // namespace
}  // namespace wilco::relay
