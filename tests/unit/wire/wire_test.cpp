#include <gmock/gmock.h>

#include <set>

#include "libs/wire/cipher.h"
#include "libs/wire/reliable.h"
#include "libs/wire/tcp_framing.h"
#include "libs/wire/token.h"
#include "tests/support/seeded_random.h"

namespace wilco::wire {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

Token sample_token() {
  return make_token({3, {1, 2, 3}}, "комната", {{9}}, model::Revision{5}, {{"::1", 7400}});
}

TEST(Token, SurvivesBeingPastedAndWrapped) {
  const std::string text = format_token(sample_token());
  const std::string wrapped = text.substr(0, 40) + "\r\n" + text.substr(40);
  std::string utf16 = "\xFF\xFE";
  for (const char c : text + "\r\n") utf16 += {c, '\0'};
  for (const std::string& saved :
       {text, utf16, "  " + text + "\r\n", "\xEF\xBB\xBF" + text + "\n\n", wrapped}) {
    EXPECT_EQ(*parse_token(saved), sample_token());
  }
}

TEST(Token, EveryCutAndEveryChangedCharacterIsNamedAsDamage) {
  const std::string text = format_token(sample_token());
  for (std::size_t i = 0; i < text.size(); ++i) {
    std::string changed = text;
    changed[i] = changed[i] == 'A' ? 'B' : 'A';
    EXPECT_THAT(parse_token(changed).error().message, HasSubstr("damaged"));
    EXPECT_THAT(parse_token(text.substr(0, i)).error().message, HasSubstr(i == 0 ? "empty" : "damaged"));
  }
}

TEST(Noise, BothEndsAgreeOnlyOnTheSameKeyAndPrologue) {
  testing::SeededRandom random(1);
  const crypto::Key psk{1};
  const crypto::NoiseInitiator client(psk, as_bytes("p"), random);
  EXPECT_FALSE(crypto::noise_respond({2}, as_bytes("p"), client.opening(), {}, random));
  EXPECT_FALSE(crypto::noise_respond(psk, as_bytes("q"), client.opening(), {}, random));

  const auto first =
      crypto::noise_respond(psk, as_bytes("p"), client.opening(), as_bytes("hi"), random).value();
  EXPECT_FALSE(client.finish(ByteVector(first.bytes.size())));
  const auto finished = client.finish(first.bytes).value();
  EXPECT_EQ(as_text(finished.bytes), "hi");
  EXPECT_EQ(finished.keys.send, first.keys.receive);
  EXPECT_EQ(finished.keys.receive, first.keys.send);
  EXPECT_NE(crypto::noise_respond(psk, as_bytes("p"), client.opening(), {}, random)->keys.send,
            first.keys.send);
}

TEST(ReplayWindow, MatchesASetOfEverythingSeen) {
  testing::SeededRandom random(1);
  crypto::ReplayWindow window;
  std::set<std::int64_t> seen;
  for (int i = 0; i < 50'000; ++i) {
    const std::int64_t number =
        window.next() - 300 + static_cast<std::int64_t>(random.below(i % 500 == 0 ? 900 : 305));
    const bool is_fresh =
        number >= 0 && number >= window.next() - crypto::ReplayWindow::kSize && !seen.contains(number);
    ASSERT_EQ(window.is_fresh(number), is_fresh) << number;
    if (!is_fresh) continue;
    window.mark(number);
    seen.insert(number);
  }
}

TEST(Counter, UnwrapsToTheNearest) {
  EXPECT_EQ(unwrap<24>(2, 0xfffffe), 0x1000002);
  EXPECT_EQ(unwrap<24>(0xfffffe, 0x1000002), 0xfffffe);
  EXPECT_EQ(unwrap<16>(0xffff, 0), -1);
}

TEST(Cipher, AForgedCounterDoesNotMoveTheWindow) {
  Cipher sender({{1}, {2}});
  Cipher receiver({{2}, {1}});
  Datagram genuine;
  Datagram scratch;
  const std::size_t size = sender.seal_downlink(as_bytes("voice"), genuine);
  Datagram forged = genuine;
  forged[1] = 0x70;
  EXPECT_EQ(receiver.open_downlink(Bytes(forged).first(size), scratch).verdict, Cipher::Verdict::kForged);
  EXPECT_EQ(as_text(receiver.open_downlink(Bytes(genuine).first(size), scratch).plaintext), "voice");
  EXPECT_EQ(receiver.open_downlink(Bytes(genuine).first(size), scratch).verdict, Cipher::Verdict::kReplayed);
}

TEST(Records, AFrameCostsFiveBytesAndAnUnknownRecordIsSkipped) {
  const ByteVector payload(model::kMaxFrameBytes, 7);
  Datagram buffer;
  Writer writer(buffer);
  writer(std::uint8_t{0x7f}, std::string_view("from a later version"));
  const std::size_t before = writer.size();
  put_record(writer, FrameRecord{Handle{kHandleMask}, 0xfffe, true, payload});
  EXPECT_EQ(writer.size() - before, payload.size() + 5);

  Bytes records = Bytes(buffer).first(writer.size());
  EXPECT_TRUE(visit_record<Ping>(take_record(records).value(), [](const Ping&) { FAIL(); }));
  const FrameRecord frame = decode_frame(take_record(records).value().body).value();
  EXPECT_TRUE(frame.handle == Handle{kHandleMask} && frame.sequence == 0xfffe && frame.resumes);
  EXPECT_TRUE(std::ranges::equal(frame.payload, payload) && records.empty());
}

TEST(Reliable, TheLatestMessageArrivesWholeThroughHeavyLoss) {
  testing::SeededRandom random(1);
  ReliableSender sender;
  ReliableReceiver receiver(1 << 20);
  std::vector<std::size_t> sizes;
  for (const std::size_t count : {3000, 1, 2, 5000})
    sender.send(Subscriptions{.nets_off = std::vector<model::NetKey>(count)});
  for (Time now{1s}; sender.next_deadline() != kNever; now += 50ms) {
    while (const auto chunk = sender.next_chunk(now)) {
      if (random.chance(0.4)) continue;
      if (const auto message = receiver.on_chunk(*chunk))
        sizes.push_back(decode<Subscriptions>(message->body)->nets_off.size());
      if (random.chance(0.6)) sender.on_ack(receiver.ack());
    }
  }
  EXPECT_THAT(sizes, ::testing::ElementsAre(3000, 5000));
}

TEST(Reliable, AnOversizeMessageIsDroppedAndTheNextIsNot) {
  ReliableReceiver receiver(10);
  const ByteVector data(8, 1);
  EXPECT_FALSE(receiver.on_chunk({0, false, {data}}));
  EXPECT_FALSE(receiver.on_chunk({1, true, {data}}));
  EXPECT_EQ(receiver.on_chunk({2, true, {data}}).value().body.size(), 7);
}

TEST(TcpFraming, FindsDatagramsHoweverTheStreamIsCut) {
  ByteVector stream;
  for (const std::size_t size : {1, 1200, 300}) append_framed(stream, ByteVector(size, 9));
  for (const std::size_t step : {1, 2, 7, 5000}) {
    Deframer deframer;
    std::vector<std::size_t> sizes;
    for (std::size_t at = 0; at < stream.size(); at += step) {
      EXPECT_TRUE(deframer.feed(Bytes(stream).subspan(at, std::min(step, stream.size() - at)),
                                [&](Bytes datagram) { sizes.push_back(datagram.size()); }));
    }
    EXPECT_THAT(sizes, ::testing::ElementsAre(1, 1200, 300));
  }
  EXPECT_FALSE(Deframer().feed(as_bytes("GET / HTTP/1.1"), [](Bytes) { FAIL(); }));
}

}  // namespace
}  // namespace wilco::wire
