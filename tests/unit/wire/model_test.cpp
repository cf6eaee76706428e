#include <gmock/gmock.h>

#include "libs/model/address.h"
#include "libs/model/net.h"
#include "libs/model/text.h"

namespace wilco::model {
namespace {

TEST(Text, PrintableEscapesWhatCouldDriveATerminal) {
  EXPECT_EQ(printable("Ястреб\n\x1b[2J\xc2\x9b"), "Ястреб\\u000a\\u001b[2J\\u009b");
  EXPECT_EQ(printable("cut \xf0\x9f"), "cut \xef\xbf\xbd");
  EXPECT_EQ(printable(""), "");
}

TEST(Text, IdsAreShortPrintableUtf8) {
  EXPECT_TRUE(validate_id("room", std::string(64, 'x')).ok());
  EXPECT_EQ(validate_id("room", std::string(65, 'x')).error().message,
            "room is 65 bytes long; the limit is 64");
  for (const char* bad : {"", "a\tb", "\xff"}) EXPECT_FALSE(validate_id("room", bad).ok());
}

TEST(Address, RoundTripsAndRefusesWhatIsAmbiguous) {
  for (const char* text : {"relay-1.example:7400", "127.0.0.1:0", "[::1]:65535"}) {
    EXPECT_EQ(to_string(*parse_address(text)), text);
  }
  for (const char* text : {"", "host", ":1", "host:", "host:65536", "host:-1", "::1:7400", "a b:1", "[]:1"}) {
    EXPECT_FALSE(parse_address(text).ok()) << text;
  }
}

TEST(Nets, TheDefaultIsTheMarkedOneElseTheFirstTeamNetElseTheFirst) {
  NetTable nets{make_net("all", NetKind::kGlobal), make_net("side", NetKind::kTeam),
                make_net("atc", NetKind::kAtc)};
  EXPECT_EQ(default_net(nets)->id, "side");
  nets[1].kind = NetKind::kFlight;
  EXPECT_EQ(default_net(nets)->id, "all");
  nets[2].is_default = true;
  EXPECT_EQ(default_net(nets)->id, "atc");
}

TEST(Nets, IdsThatWouldShareAKeyOnTheWireAreRefused) {
  const NetTable nets{make_net("costarring", NetKind::kGlobal), make_net("liquid", NetKind::kGlobal)};
  EXPECT_THAT(validate(nets, 256).error().message, ::testing::HasSubstr("same hash"));
}

}  // namespace
}  // namespace wilco::model
