#include <gmock/gmock.h>

#include <regex>

#include "libs/config/credentials.h"
#include "libs/config/duration.h"
#include "libs/config/net_table.h"

namespace wilco::config {
namespace {

using namespace std::chrono_literals;
using ::testing::StartsWith;

const std::string kClean =
    "nets:\n  - id: red\n    name: Красные\n    kind: team\n    radio_effect: false\n  - id: near\n    kind: "
    "proximity\n    range_m: 50\n";

Result<model::NetTable> nets_in(const std::string& text) {
  const auto root = parse_yaml(text, "nets.yaml");
  WILCO_TRY(root);
  return read_net_file(*root);
}

std::string with(const char* pattern, const char* replacement) {
  return std::regex_replace(kClean, std::regex(pattern), replacement);
}

std::string refusal(const std::string& text) {
  const auto nets = nets_in(text);
  return nets.ok() ? "accepted" : nets.error().message;
}

TEST(NetFiles, DefaultsFollowTheKind) {
  model::NetTable expected{model::make_net("red", model::NetKind::kTeam),
                           model::make_net("near", model::NetKind::kProximity)};
  expected[0].name = "Красные";
  expected[0].profile.radio_effect = false;
  expected[1].range_m = 50;
  EXPECT_EQ(*nets_in(kClean), expected);
}

TEST(NetFiles, FilesAsPeopleSaveThemGiveTheSameNets) {
  for (const std::string& text :
       {with("\n", "\r\n"), "\xEF\xBB\xBF" + kClean, with("team", "Team"), with("false", "No"),
        with("range_m", "Range-M"), with("\n", "  \n\n"), "---\n# ours\n" + kClean + "---\n",
        with("50", "\"50.0\""), with("kind: proximity", "<<: {kind: proximity, range_m: 9}")}) {
    ASSERT_EQ(refusal(text), "accepted") << text;
    EXPECT_EQ(*nets_in(text), *nets_in(kClean)) << text;
  }
}

TEST(NetFiles, AMistakeIsNamedWithItsFileAndLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {with("range_m", "range"), "nets.yaml:8: unknown key \"range\""},
      {with("near", "red"), "nets.yaml:6: duplicate net id \"red\", first on line 2"},
      {kClean + "    gain: 9\n", "nets.yaml:9: gain must be from 0 to 4, not 9"},
      {kClean + "    range_m: 60\n", "nets.yaml:9: duplicate key"},
      {kClean + "    max_talkers: -1\n", "nets.yaml:9: max_talkers must be a whole number from 0 to 1000"},
      {kClean + "    members: [ann]\n", "nets.yaml:9: members are allowed only on a private net"},
      {with("50", "1,500"), "nets.yaml:8: range_m must be a number"},
      {with("50", ".nan"), "nets.yaml:8: range_m must be a number"},
      {with("team", "squad"), "nets.yaml:4: kind must be one of global, team"},
      {with("    kind: team\n", ""), "nets.yaml:2: kind is required"},
      {with("    kind", "    default: true\n    kind"), "nets.yaml:8: only one net can be the default"},
      {with("Красные", "\xC0\xFF"), "nets.yaml:3: name is not valid UTF-8"},
      {with("    kind: team", "\tkind: team"), "nets.yaml:4: not valid YAML"},
      {kClean + "---\n" + kClean, "nets.yaml:1: the file holds more than one"},
      {"nets:\n", "nets.yaml:1: nets must be a list"},
      {"", "nets.yaml:1: expected a top-level nets: list"},
      {"nets: &a [*a]", "nets.yaml:1: values are nested"},
  };
  for (const auto& [text, expected] : cases) EXPECT_THAT(refusal(text), StartsWith(expected));
}

TEST(NetFiles, AliasesCannotExpandPastTheLimit) {
  std::string bomb = "a0: &a0 [lol, lol]\n";
  for (int i = 1; i < 28; ++i) {
    const std::string before = "*a" + std::to_string(i - 1);
    bomb.append("a").append(std::to_string(i)).append(": &a").append(std::to_string(i));
    bomb.append(" [").append(before).append(", ").append(before).append("]\n");
  }
  EXPECT_THAT(refusal(bomb), ::testing::HasSubstr("past the limit of 1 MiB"));
  EXPECT_THAT(load_net_file("/dev/zero").error().message, ::testing::HasSubstr("over the limit of 1 MiB"));
}

TEST(CredentialFiles, RoundTrip) {
  const std::string ca = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
  for (const Credentials& credentials :
       {Credentials{{{"::1", 1}}, ca, "k#:*"}, Credentials{{{"a", 1}, {"b", 2}}, "", "null"}}) {
    EXPECT_EQ(*read_credentials(*parse_yaml(to_yaml(credentials), "f")), credentials);
  }
}

TEST(Durations, NeedAUnit) {
  EXPECT_EQ(*parse_duration("10m"), 10min);
  EXPECT_EQ(*parse_duration("1h30M"), 90min);
  EXPECT_EQ(*parse_duration("1.5s250ms"), 1750ms);
  for (const char* bad : {"", "10", "m", "-1s", "0s", "1month", "nans", "infs", "99999d"})
    EXPECT_FALSE(parse_duration(bad).ok()) << bad;
}

}  // namespace
}  // namespace wilco::config
