#include <gtest/gtest.h>

#include "tests/sim/world/stage.h"

namespace wilco::sim {
namespace {

using relay::Drop;

// A stranger has recorded all that a talker sent.
struct BadPackets : ::testing::Test {
  BadPackets() {
    talker.on_send = [this](Bytes datagram) { recorded.emplace_back(datagram.begin(), datagram.end()); };
    stage.connect_all();
    talker.key_down("team", 100);
    stage.world.run_for(1s);
    stage.a.on_send = [this](const relay::Path& path, Bytes datagram) {
      if (path == kStranger) replies.push_back(datagram.size());
    };
  }
  ~BadPackets() override {
    stage.world.run_for(3s);
    EXPECT_TRUE(mate.heard.size() == 1 && is_whole(mate.heard[0], 100));
    EXPECT_EQ(talker.relays_joined.size(), 1);
    EXPECT_EQ(counters.connections.get(), 2);
    EXPECT_EQ(counters.path_changes.get(), 0);
    EXPECT_EQ(counters.hellos[static_cast<int>(relay::HelloResult::kWelcomed)].get(), 2);
  }
  std::int64_t all_drops() const {
    std::int64_t total = 0;
    for (const relay::Counter& counter : counters.drops) total += counter.get();
    return total;
  }

  const relay::Path kStranger = path_of({999, 1});
  Stage stage;
  const relay::Counters& counters = stage.a.counters();
  wire::Token token = stage.admit({.player = "talker", .team = "blue"});
  Client& talker = stage.start(token);
  Client& mate = stage.enter_blue("mate");
  std::vector<ByteVector> recorded;
  std::vector<std::size_t> replies;
};

TEST_F(BadPackets, EmptyAndOversize) {
  stage.a.receive(kStranger, {});
  ByteVector long_one = recorded.back();
  long_one.resize(wire::kMaxDatagram + 1);
  stage.a.receive(kStranger, long_one);
  EXPECT_EQ(counters.dropped(Drop::kMalformed), 1);
  EXPECT_EQ(counters.dropped(Drop::kOversize), 1);
  EXPECT_TRUE(replies.empty());
}

TEST_F(BadPackets, EveryCutAndEveryFlippedBit) {
  talker.up.stalled_until = stage.world.now() + 30ms;
  stage.world.run_for(20ms);  // The last packet is still on its way, so its counter is fresh.
  std::int64_t sent = 0;
  for (const ByteVector& genuine : {recorded.front(), recorded.back()}) {
    for (std::size_t size = 0; size < genuine.size(); ++size, ++sent) {
      stage.a.receive(kStranger, Bytes(genuine).first(size));
    }
    for (std::size_t bit = 0; bit < 8 * genuine.size(); ++bit, ++sent) {
      ByteVector forged = genuine;
      forged[bit / 8] ^= 1 << bit % 8;
      stage.a.receive(kStranger, forged);
    }
  }
  EXPECT_EQ(all_drops(), sent);
  EXPECT_GT(counters.dropped(Drop::kForged), sent / 2);
  EXPECT_TRUE(replies.empty());
}

TEST_F(BadPackets, ReplayedFromAnywhere) {
  stage.world.run_for(15ms);
  for (const relay::Path& path : {kStranger, path_of({talker.id(), 1})}) {
    for (const ByteVector& datagram : recorded) stage.a.receive(path, datagram);
  }
  EXPECT_EQ(counters.dropped(Drop::kReplayed), 2 * recorded.size());
  EXPECT_TRUE(replies.empty());
}

TEST_F(BadPackets, ARacedCopyDoesNotStealThePath) {
  stage.world.run_for(20ms);
  stage.a.receive(kStranger, recorded.back());
  ASSERT_EQ(replies.size(), 1) << "a challenge that only the client can answer";
  EXPECT_LE(replies[0], recorded.back().size());
}

TEST_F(BadPackets, AnotherVersionIsToldSoInAReplyNoLongerThanItsHello) {
  const ByteVector hello = wire::write_hello(token.psk, {2, token.secret_id, token.session, token.room}, {});
  std::optional<wire::Answer> answer;
  stage.a.on_send = [&](const relay::Path& /*path*/, Bytes datagram) {
    EXPECT_LE(datagram.size(), hello.size());
    answer = wire::read_answer(token.psk, wire::read_hello(hello)->mac, datagram);
  };
  stage.a.receive(kStranger, hello);
  stage.a.on_send = nullptr;
  ASSERT_TRUE(answer);
  EXPECT_EQ(answer->reason, model::CloseReason::kWrongVersion);
}

}  // namespace
}  // namespace wilco::sim
