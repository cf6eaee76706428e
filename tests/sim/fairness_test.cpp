// What one room does, or how many rooms there are, costs the others neither time nor memory.

#include <gtest/gtest.h>
#include <malloc.h>

#include "tests/sim/world/stage.h"

namespace wilco::sim {
namespace {

// One relay with two rooms, in which any number may talk at once.
struct TwoRooms : ::testing::Test {
  TwoRooms() {
    model::NetTable nets = model::default_nets();
    for (model::Net& net : nets) net.max_talkers = 0;
    for (const char* room : {"crowd", "pair"})
      relay.apply({.secrets = {{secret}},
                   .rooms = {{.room = room, .epoch = kEpoch, .snapshot = true, .nets = nets}}});
  }

  Client& enter(const std::string& room) {
    const model::Session session{.id = world.random.next<model::SessionId>(),
                                 .player = std::to_string(clients.size())};
    relay.apply({.rooms = {{.room = room, .epoch = kEpoch, .sessions = {session}}}});
    return clients.emplace_back(world, wire::make_token(secret, room, session.id, {}, {relay.address()}));
  }

  // How many datagrams the relay sends, from now on, before one to this client.
  std::shared_ptr<int> count_sends_before(const Client& client) {
    auto count = std::make_shared<int>(0);
    relay.on_send = [count, &client, is_served = false](const relay::Path& path, Bytes /*datagram*/) mutable {
      is_served = is_served || wire::Reader(path.bytes).read<std::uint32_t>() == client.id();
      if (!is_served) ++*count;
    };
    return count;
  }

  static constexpr model::Epoch kEpoch{1};
  World world{1};
  Relay relay{world, "a"};
  model::ClusterSecret secret{1, {1}};
  std::deque<Client> clients;
};

TEST_F(TwoRooms, ACrowdThatAllTalksAtOnceDelaysAnotherRoomByOneTurn) {
  constexpr int kCrowd = 150;
  for (int i = 0; i < kCrowd; ++i) enter("crowd");
  Client& talker = enter("pair");
  Client& listener = enter("pair");
  world.run_for(500ms);
  for (int i = 0; i < kCrowd; ++i) clients[i].key_down("atc", 1);
  talker.key_down("atc", 1);
  const auto sent_before = count_sends_before(listener);
  world.run_for(15ms);
  EXPECT_GT(relay.counters().datagrams_out.get(), 2000);
  EXPECT_LT(*sent_before, 700);
  world.run_for(100ms);
  EXPECT_EQ(listener.frames_heard(), 1);
  EXPECT_EQ(clients[0].frames_heard(), kCrowd - 1)
      << "with nobody else to serve, the crowd has the whole core";
}

TEST_F(TwoRooms, BriefingACrowdDelaysAnotherRoomByOneTurn) {
  for (int i = 0; i < 100; ++i) enter("crowd");
  Client& listener = enter("pair");
  world.run_for(500ms);
  model::NetTable nets;
  for (int i = 0; i < 256; ++i)
    nets.push_back(model::make_net("net-" + std::to_string(i), model::NetKind::kGlobal));
  const auto sent_before = count_sends_before(listener);
  relay.apply({.rooms = {{.room = "crowd", .epoch = kEpoch, .nets = nets},
                         {.room = "pair", .epoch = kEpoch, .voice_enabled = false}}});
  world.run_for(200ms);
  EXPECT_LT(*sent_before, 50);
  EXPECT_FALSE(listener.briefing->voice_enabled);
  EXPECT_EQ(clients[99].briefing->nets.size(), 256);
}

TEST_F(TwoRooms, ACrowdThatAllJoinsAtOnceDelaysAnotherRoomByOneTurn) {
  for (int i = 0; i < 500; ++i) enter("crowd");
  Client& late = enter("pair");
  EXPECT_TRUE(world.run_until([&] { return late.link().connected(); }, 6 * kWired.delay + 30ms));
}

// What 1,000 more rooms take, each with a private net of 1,000 among 256 nets, and one member of its own.
std::size_t bytes_for_each_room(const std::function<void(model::RoomUpdate&, const model::NetTable&)>& give) {
  model::NetTable nets;
  for (int i = 0; i < 256; ++i)
    nets.push_back(model::make_net("net-" + std::to_string(i), model::NetKind::kPrivate));
  for (int i = 1000; i < 2000; ++i) nets[0].members.push_back("player-" + std::to_string(i));
  World world(1);
  Relay relay(world, "a");
  const auto bytes_with = [&](int first, int last) {
    for (int i = first; i < last; ++i) {
      model::Feed feed{.rooms = {{.room = std::to_string(i),
                                  .epoch = model::Epoch{1},
                                  .snapshot = true,
                                  .memberships = {{"net-0", "guest", true}}}}};
      give(feed.rooms[0], nets);
      relay.apply(feed);
    }
    return mallinfo2().uordblks;
  };
  const std::size_t before = bytes_with(0, 1);
  return (bytes_with(1, 1001) - before) / 1000;
}

TEST(ManyRooms, ShareOneCopyOfTheDefaultNets) {
  std::shared_ptr<const model::NetTable> shared;
  const auto give = [&](model::RoomUpdate& update, const model::NetTable& nets) {
    if (!shared) shared = std::make_shared<model::NetTable>(nets);
    update.shared_nets = shared;
  };
  EXPECT_LT(bytes_for_each_room(give), 4000);
}

TEST(ManyRooms, EvenIfControlSendsEachRoomTheTable) {
  EXPECT_LT(
      bytes_for_each_room([](model::RoomUpdate& update, const model::NetTable& nets) { update.nets = nets; }),
      4000);
}

}  // namespace
}  // namespace wilco::sim
