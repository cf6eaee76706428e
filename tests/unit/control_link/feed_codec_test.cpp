#include <gmock/gmock.h>

#include "libs/rpc/relay_messages.h"

namespace wilco::rpc {
namespace {

class FeedCodec : public ::testing::Test {
 protected:
  model::Feed carry(const model::Feed& feed) {
    std::optional<model::Feed> arrived;
    encoder.encode(feed, [&](const v1::AttachResponse& part) {
      EXPECT_FALSE(arrived);
      tables_sent += part.has_shared_nets() ? 1 : 0;
      ++parts;
      auto taken = decoder.take(part);
      ASSERT_TRUE(taken.ok()) << taken.error().message;
      arrived = *std::move(taken);
    });
    return arrived.value();
  }
  static model::Session session(std::uint8_t id, const std::string& team = {}) {
    return {.id = {{id}}, .player = std::to_string(id), .team = team};
  }

  FeedEncoder encoder;
  FeedDecoder decoder;
  int tables_sent = 0;
  int parts = 0;
};

TEST_F(FeedCodec, SharedNetsCrossOnceAndStayOneCopy) {
  const auto table = std::make_shared<const model::NetTable>(model::default_nets());
  model::Feed feed{.rooms = {5000, {.room = "r", .shared_nets = table}}};
  const model::Feed first = carry(feed);
  EXPECT_GT(parts, 1);
  EXPECT_EQ(*first.rooms.front().shared_nets, *table);
  EXPECT_EQ(carry(feed).rooms.back().shared_nets, first.rooms.front().shared_nets);
  EXPECT_EQ(tables_sent, 1);

  feed.rooms[1].shared_nets = std::make_shared<const model::NetTable>();
  const model::Feed mixed = carry(feed);
  EXPECT_TRUE(mixed.rooms[1].shared_nets->empty());
  EXPECT_EQ(*mixed.rooms[0].shared_nets, *table);
  EXPECT_EQ(*mixed.rooms[2].shared_nets, *table);
}

TEST_F(FeedCodec, ARoomCannotUseSharedNetsThatWereNotSent) {
  v1::AttachResponse part;
  part.add_rooms()->set_uses_shared_nets(true);
  EXPECT_FALSE(decoder.take(part).ok());
}

TEST_F(FeedCodec, PiecesArriveAsOneUpdateWithTheLatestOfEachSession) {
  EXPECT_TRUE(carry({.rooms = {{.room = "r", .sessions = {session(9)}, .is_piece = true}}}).rooms.empty());
  carry({.rooms = {{.room = "r", .sessions = {session(1), session(2), session(3)}, .is_piece = true},
                   {.room = "r", .worker = 1, .sessions = {session(8)}, .is_piece = true}}});
  const model::Feed last = carry({.rooms = {{.room = "r",
                                             .snapshot = true,
                                             .ended = {{session(2).id}},
                                             .sessions = {session(1, "blue")},
                                             .follows_pieces = true}}});
  EXPECT_THAT(last.rooms.at(0).sessions, ::testing::UnorderedElementsAre(session(1, "blue"), session(3)));
}

TEST_F(FeedCodec, AnEmptyListOfProbesDiffersFromNone) {
  EXPECT_FALSE(carry({}).probe_addresses);
  EXPECT_TRUE(carry({.probe_addresses = std::vector<model::Address>()}).probe_addresses);
}

}  // namespace
}  // namespace wilco::rpc
