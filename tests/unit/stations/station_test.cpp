#include "wilco/station.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "clients/bench/common/scratch_folder.h"
#include "clients/sdk/stations/decoders.h"
#include "tests/unit/sdk/player.h"
#include "tests/unit/stations/servers.h"

namespace wilco::testing {
namespace {

using ::testing::HasSubstr;

struct Stations : ::testing::Test {
  void tune_in(const std::string& url) {
    station = must(sdk::Station::open(url));
    must(player->play(station));
  }

  // Which second of the programme is playing, once one is.
  int listen() {
    int second = -1;
    player.heard.clear();
    table.until([&] {
      if (player.heard.size() < 2 * dsp::kFrame) return false;
      const Pcm right = player.right();
      for (int i = 0; i < 40; ++i) second = tone_level(right, 1000 + 200 * i) > 0.12 ? i : second;
      const bool in_stereo = tone_level(player.left(), 600) > 0.12 && tone_level(right, 600) < 0.03;
      player.heard.clear();
      return second >= 0 && in_stereo;
    });
    return second;
  }

  // On a busy machine a moment of the server's backlog can play before the station skips ahead.
  int listen_for_a_second() {
    listen();
    table.run(1000);
    return listen();
  }

  std::string failure() {
    table.until([&] { return station->status().state == sdk::StationState::kRetrying; });
    return station->status().error;
  }

  Player player;
  Table table{&player};
  std::shared_ptr<sdk::Station> station;
};

struct FromIcecast : Stations, ::testing::WithParamInterface<int> {
  Icecast icecast;
  const Encoding& encoding = kEncodings.at(GetParam());
};

TEST_P(FromIcecast, PlaysLiveClosesWithItsLayerAndRecoversFromARestart) {
  icecast.broadcast(encoding, 8);
  tune_in(icecast.url("/live"));
  EXPECT_GE(listen_for_a_second(), 4);  // Icecast's burst goes back to 0.
  EXPECT_EQ(station->status().state, sdk::StationState::kPlaying);

  table.until([&] { return icecast.listeners() == 1; });
  must(player->set("layers.media", "off"));
  const double off_at = icecast.seconds_sent();
  table.until([&] { return icecast.listeners() == 0 && icecast.seconds_sent() > off_at + 4; });
  EXPECT_EQ(station->status().state, sdk::StationState::kOff);
  must(player->set("layers.media", "on"));
  EXPECT_GE(listen_for_a_second(), static_cast<int>(off_at));

  icecast.stop();
  EXPECT_FALSE(failure().empty());
  table.until([&] { return player.is_quiet(100); });
  icecast.start();
  icecast.broadcast(encoding, 2);
  listen();
  EXPECT_EQ(station->status().error, "");
}

INSTANTIATE_TEST_SUITE_P(Formats, FromIcecast, ::testing::Range(0, 3),
                         [](const auto& test) { return kEncodings.at(test.param).name; });

TEST_F(Stations, APageThatIsNotAudioAndAMissingMountAreNamed) {
  const Icecast icecast;
  tune_in(icecast.url("/status.xsl"));
  EXPECT_THAT(failure(), ::testing::AllOf(HasSubstr("not audio"), HasSubstr("\"text/")));
  tune_in(icecast.url("/nothing"));
  EXPECT_THAT(failure(), HasSubstr("404"));
}

TEST_F(Stations, OnlyHttpAndHttpsAreFollowed) {
  const bench::ScratchFolder folder;
  const CannedServer target("");
  const std::string ftp = "ftp" + target.url("/a.mp3").substr(4);
  for (const std::string& url : {"file://" + (folder.path() / "a.mp3").string(), ftp, std::string("a.mp3")}) {
    EXPECT_THAT(sdk::Station::open(url).error().message, HasSubstr("http or https"));
  }
  const CannedServer redirect("HTTP/1.0 302 Found\r\nLocation: " + ftp + "\r\n\r\n");
  tune_in(redirect.url("/"));
  EXPECT_THAT(failure(), HasSubstr("\"ftp\""));
  EXPECT_TRUE(target.requests().empty());
}

TEST_F(Stations, AFileBehindARedirectPlaysFromItsStartAndEachRequestIsFresh) {
  const std::string programme = encode_programme(kEncodings[0], 2);
  const CannedServer file(
      fmt::format("HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n{}", programme.size(), programme));
  const CannedServer redirect("HTTP/1.0 302 Found\r\nLocation: " + file.url("/a.mp3") + "\r\n\r\n");
  tune_in(redirect.url("/a"));
  EXPECT_EQ(listen(), 0);
  while (listen() != 1) {
  }
  while (listen() != 0) {
  }
  const auto requests = redirect.requests();
  EXPECT_THAT(requests.at(0), HasSubstr("/a?_="));
  EXPECT_NE(requests.at(0), requests.at(1));
}

double decoded_seconds(std::string_view bytes, const char* content_type) {
  double seconds = 0;
  const auto read = [&](MutableBytes out) {
    const std::size_t count = bytes.copy(reinterpret_cast<char*>(out.data()), out.size());
    bytes.remove_prefix(count);
    return count;
  };
  const auto take = [&](PcmView stereo, int rate) {
    seconds += static_cast<double>(stereo.size()) / 2 / rate;
  };
  const Status status =
      stations::decode_stream(as_bytes(bytes.substr(0, stations::kHeadBytes)), content_type, read, take);
  return status.ok() ? seconds : -1;
}

TEST(StationDecoders, TakeChainedOggAndMp3JoinedInMidFrameButNotJunk) {
  for (Encoding encoding : {kEncodings[1], kEncodings[2]}) {
    const std::string first = encode_programme(encoding, 1);
    encoding.rate = 24'000;
    EXPECT_NEAR(decoded_seconds(first + encode_programme(encoding, 2), ""), 3, 0.1) << encoding.name;
  }
  EXPECT_NEAR(decoded_seconds(encode_programme(kEncodings[0], 3).substr(1234), "audio/mpeg"), 2.9, 0.2);
  EXPECT_EQ(decoded_seconds(std::string(100'000, 'x'), "audio/mpeg"), -1);
}

}  // namespace
}  // namespace wilco::testing
