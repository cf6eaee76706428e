#include "wilco/settings_file.h"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

namespace wilco::sdk {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

struct SettingsOnDisk : ::testing::Test {
  SettingsOnDisk() { std::filesystem::create_directories(folder); }
  ~SettingsOnDisk() override { std::filesystem::remove_all(folder); }

  std::string read() const {
    return (std::ostringstream() << std::ifstream(file, std::ios::binary).rdbuf()).str();
  }

  // The file after `change` has been saved to it.
  std::string after(const std::string& text, auto change) const {
    std::ofstream(file, std::ios::binary) << text;
    Settings settings = *load_settings(file);
    change(settings);
    EXPECT_TRUE(save_settings(settings, file).ok());
    EXPECT_EQ(*load_settings(file), settings);
    return read();
  }

  const std::filesystem::path folder = ::testing::TempDir() + "wilco-settings-" + std::to_string(getpid());
  const std::filesystem::path file = folder / "voice.yaml";
};

TEST(SettingsText, SlipsThatAreHardToSeeAreNamedAtTheirLine) {
  for (const auto& [text, error] : std::initializer_list<std::pair<const char*, const char*>>{
           {"mono: true\nlayers:\n\tvoice: off\n", "line 3: it is indented with a tab"},
           {"mono: true\n\tvad: off\n", "line 2: it is indented with a tab"},
           {"mono: true\nvolume:\u00a00.5\nvad: off\n", "line 2: it has a no-break space"},
           {"mono: true\u00a0\n", "line 1: it has a no-break space"},
           {"layers:\n\u00a0\u00a0voice: off\n", "line 2: it has a no-break space"},
           {"volume:0.5\n", "line 1: it needs a space after the colon"},
           {"volume:0.5\n\n# mine\nmono: true\n", "line 1: it needs a space after the colon"},
           {"mono: true\nvolume:0.5\nvad: off\n", "line 2: it needs a space after the colon"},
           {"layers:\n  voice:off\n", "line 2: it needs a space after the colon"},
           {"mono: true\nvolume = 0.5\n", "line 2: write \"key: value\""},
           {"mono: true\rvad:off\r", "line 2: it needs a space after the colon"},
           {"input_device: USB: front\n", "line 1: check its indentation, and put quotes"},
           {"  mono: true\nvad: off\n", "line 2: this does not line up"},
           {"input_device: My\u00a0Mic # a:b\nvolume: 9\n", "line 2: volume must be from 0 to 2"},
           {",", "line 1: "}}) {
    const auto settings = parse_settings(text);
    ASSERT_FALSE(settings.ok()) << text;
    EXPECT_THAT(settings.error().message, StartsWith(error)) << text;
  }
}

// 0.2.0 saved every key, whether or not the player had touched it.
TEST(SettingsText, OnlyAVoxLevelThatThePlayerChoseIsKeptFromAnOldFile) {
  const Settings untouched = *parse_settings("key_mode: vox\nvox_threshold: 0.03\nmic_gain: 1\n");
  EXPECT_TRUE(untouched.vox_follows_speech());
  EXPECT_TRUE(untouched.auto_gain);
  EXPECT_FALSE(parse_settings("key_mode: vox\nvox_threshold: 0.05\n")->vox_follows_speech());
  EXPECT_TRUE(parse_settings("vox_trigger: Speech\nvox_threshold: 0.05\n")->vox_follows_speech());
}

TEST_F(SettingsOnDisk, TheDefaultVoxLevelIsKeptIfItIsAskedFor) {
  after("vox_threshold: 0.03\n",
        [](Settings& settings) { ASSERT_TRUE(settings.set("vox_threshold", "0.03").ok()); });
  EXPECT_FALSE(load_settings(file)->vox_follows_speech());
}

TEST_F(SettingsOnDisk, SavingChangesOnlyTheLinesThatDiffer) {
  const std::string text =
      "# Mine\n\nVolume: 0.50   # for the night\ninput_device: 'Ann''s #2' # USB\nmono: Yes\n"
      "player_volume:\n    ann: 0.5 # loud\n    bob: 2\n\n# The end\n";
  EXPECT_EQ(after(text, [](Settings&) {}), text);
  EXPECT_EQ(
      after(text,
            [](Settings& settings) {
              settings.volume = 1;
              settings.input_device = "a: b";
              settings.player_volume = {{"ann", 0.25F}, {"cat", 0}};
              settings.layers.media = settings.vad = false;
            }),
      "# Mine\n\nVolume: 1   # for the night\ninput_device: \"a: b\" # USB\nmono: Yes\n"
      "player_volume:\n    ann: 0.25 # loud\n    cat: 0\n\n# The end\nlayers:\n  media: false\nvad: false\n");
}

TEST_F(SettingsOnDisk, SavingKeepsAWindowsEditorsMarks) {
  EXPECT_EQ(after("\xEF\xBB\xBF# Mine\r\nmono: true", [](Settings& settings) { settings.vad = false; }),
            "\xEF\xBB\xBF# Mine\r\nmono: true\r\nvad: false\r\n");
}

TEST_F(SettingsOnDisk, Utf16BecomesUtf8AndKeepsItsComments) {
  const std::u16string text = u"\uFEFF# Zo\u00EB's\r\nmono: true\r\n";
  EXPECT_EQ(after({reinterpret_cast<const char*>(text.data()), 2 * text.size()},
                  [](Settings& settings) { settings.vad = false; }),
            "# Zo\u00EB's\r\nmono: true\r\nvad: false\r\n");
}

TEST_F(SettingsOnDisk, LinesMayEndInCarriageReturns) {
  EXPECT_EQ(after("# Mine\rtransmit: false\r", [](Settings& settings) { settings.vad = settings.transmit; }),
            "# Mine\ntransmit: false\nvad: false\n");
}

TEST_F(SettingsOnDisk, CommentsSurviveEveryLayout) {
  for (const char* text :
       {"layers: [voice, item] # mine\n", "layers:\n- voice # mine\n- item\nmono: true\n", "# mine",
        "net_volume: {atc: 2} # mine\n", "net_volume: # mine\n", "{volume: 2} # mine\n",
        "---\n# mine\nvad: no\n...\n", "volume: &v 2 # mine\nmic_gain: *v\n",
        "layers.media: off # mine\nnet_volume.atc: 2\n"}) {
    const std::string saved = after(text, [](Settings& settings) {
      settings.layers.world = !settings.layers.world;
      settings.net_volume = {{"team", 0.5F}};
      settings.volume = 0.5F;
    });
    EXPECT_THAT(saved, HasSubstr("# mine"));
  }
}

TEST_F(SettingsOnDisk, SavingKeepsALinkAndThePermissions) {
  using std::filesystem::perms;
  std::ofstream(file) << "mono: true\n";
  permissions(file, perms::owner_read | perms::owner_write | perms::group_read);
  create_symlink(file, folder / "link");
  ASSERT_TRUE(save_settings({}, folder / "link").ok());
  EXPECT_EQ(read(), "mono: false\n");
  EXPECT_EQ(status(file).permissions(), perms::owner_read | perms::owner_write | perms::group_read);
}

TEST_F(SettingsOnDisk, AReaderSeesTheOldFileOrTheNewOne) {
  const Settings brief{.mono = true};
  Settings lengthy;
  for (int i = 0; i < 300; ++i) lengthy.player_volume["player " + std::to_string(i)] = 0.5F;
  ASSERT_TRUE(save_settings(brief, file).ok());
  std::atomic<bool> saving = true;
  const std::jthread writer([&] {
    for (int i = 0; i < 40; ++i) EXPECT_TRUE(save_settings(i % 2 == 0 ? lengthy : brief, file).ok());
    saving = false;
  });
  while (saving) {
    const auto seen = load_settings(file);
    ASSERT_TRUE(seen.ok() && (*seen == brief || *seen == lengthy));
  }
}

TEST_F(SettingsOnDisk, ASaveThatFailsOrDiesHalfWayLeavesTheOldFile) {
  ASSERT_TRUE(save_settings({}, file).ok());
  const std::string before = read();
  const auto save_to_a_small_disk = [&](sighandler_t when_full) {
    const rlimit no_core{0, 0};
    const rlimit small{100, 100};
    setrlimit(RLIMIT_CORE, &no_core);
    setrlimit(RLIMIT_FSIZE, &small);
    std::signal(SIGXFSZ, when_full);
    _exit(save_settings({.mono = true}, file).ok() ? 0 : 1);
  };
  EXPECT_EXIT(save_to_a_small_disk(SIG_IGN), ::testing::ExitedWithCode(1), "");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
  EXPECT_EXIT(save_to_a_small_disk(SIG_DFL), ::testing::KilledBySignal(SIGXFSZ), "");
  EXPECT_EQ(read(), before);
}

}  // namespace
}  // namespace wilco::sdk
