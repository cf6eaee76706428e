#include <gmock/gmock.h>
#include <sndfile.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "tests/unit/sdk/player.h"
#include "wilco/files.h"
#include "wilco/settings_file.h"

namespace wilco::testing {
namespace {

using ::testing::HasSubstr;

struct Files : ::testing::Test {
  Files() { std::filesystem::create_directories(folder); }
  ~Files() override { std::filesystem::remove_all(folder); }

  std::filesystem::path write(const std::string& text) const {
    std::ofstream(file, std::ios::binary) << text;
    return file;
  }

  const std::filesystem::path folder = ::testing::TempDir() + "wilco-files-" + std::to_string(getpid());
  const std::filesystem::path file = folder / "file";
};

TEST_F(Files, SoundsLoadInEveryFormatRateAndChannelCount) {
  for (SF_INFO info :
       std::initializer_list<SF_INFO>{{0, 8'000, 1, SF_FORMAT_WAV | SF_FORMAT_PCM_U8},
                                      {0, 192'000, 6, SF_FORMAT_WAV | SF_FORMAT_FLOAT},
                                      {0, 11'025, 2, SF_FORMAT_WAV | SF_FORMAT_PCM_16},
                                      {0, 96'000, 8, SF_FORMAT_FLAC | SF_FORMAT_PCM_24},
                                      {0, 44'100, 2, SF_FORMAT_OGG | SF_FORMAT_VORBIS},
                                      {0, 16'000, 1, SF_FORMAT_OGG | SF_FORMAT_OPUS},
                                      {0, 22'050, 1, SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III},
                                      {0, 44'100, 2, SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III}}) {
    SCOPED_TRACE(info.format);
    const Pcm tone = sine(600, 500, 0.3F, info.samplerate);
    Pcm pcm(tone.size() * info.channels);
    for (std::size_t i = 0; i < tone.size(); ++i) pcm[(i + 1) * info.channels - 1] = tone[i];
    SNDFILE* out = sf_open(file.c_str(), SFM_WRITE, &info);
    ASSERT_NE(out, nullptr) << sf_strerror(nullptr);
    sf_write_float(out, pcm.data(), std::ssize(pcm));
    sf_close(out);

    const sdk::Sound sound = must(sdk::load_sound(file)).to_mono();
    EXPECT_NEAR(sound.duration().count(), 500'000, 1000);
    EXPECT_NEAR(tone_level(sound.samples(), 600), 0.3, 0.02);
  }
}

TEST_F(Files, WhatIsNotASoundIsNamed) {
  EXPECT_THAT(sdk::load_sound(file).error().message, HasSubstr("No such file"));
  EXPECT_THAT(sdk::load_sound(write("<html>not audio at all</html>")).error().message,
              HasSubstr(file.string()));
  must(sdk::WavWriter::create(file, {}));
  EXPECT_THAT(sdk::load_sound(file).error().message, HasSubstr("no samples"));
}

TEST_F(Files, ARecordingIsWholeWhileItIsStillOpen) {
  auto writer = must(sdk::WavWriter::create(file, {}));
  must(writer.write(sine(600, 100)));
  EXPECT_NEAR(tone_level(must(sdk::load_sound(file)).samples(), 600), 0.3, 0.001);
}

TEST(Settings, ErrorsNameTheKeyAndTheRangeAndChangeNothing) {
  sdk::Settings settings;
  const auto error = [&](const char* key, const char* value) {
    return settings.set(key, value).error().message;
  };
  EXPECT_EQ(error("bitrate", "5999"), "bitrate must be from 6000 to 128000, not 5999");
  EXPECT_EQ(error("jitter_frames", "2.5"), "jitter_frames must be a whole number from 1 to 12, not \"2.5\"");
  EXPECT_EQ(error("mic_gain", "nan"), "mic_gain must be from 0 to 4, not nan");
  EXPECT_EQ(error("key_mode", "latch"), "key_mode must be one of ptt, vox, open, not \"latch\"");
  EXPECT_EQ(error("net_volume.atc", "3"), "net_volume.atc must be from 0 to 2, not 3");
  EXPECT_EQ(error("vad", "maybe"), "vad must be true or false, not \"maybe\"");
  EXPECT_THAT(error("layers", "voice,ui"), HasSubstr("\"ui\""));
  EXPECT_THAT(error("bitrat", "1"), HasSubstr("no setting \"bitrat\""));
  EXPECT_EQ(settings, sdk::Settings{});
  settings.ducking = 2;
  EXPECT_THAT(settings.validate().error().message, HasSubstr("ducking"));
}

TEST_F(Files, SettingsAndLayerTogglesSurviveARestart) {
  EXPECT_EQ(must(sdk::load_settings(file)), sdk::Settings{});
  const sdk::Settings settings{.input_device = "Mic: \"USB\" #2 ",
                               .output_device = "null",
                               .key_mode = sdk::KeyMode::kVox,
                               .vox_threshold = 0.1F / 3,
                               .net_volume = {{"atc", 0.5F}, {"~", 0}},
                               .player_volume = {{"a.b: ü ", 2}, {"007", 0.1F}},
                               .layers = {.voice = false, .media = false}};
  must(sdk::save_settings(Player({settings})->settings(), folder / "new" / "voice.yaml"));
  EXPECT_EQ(Player({must(sdk::load_settings(folder / "new" / "voice.yaml"))})->settings(), settings);
}

TEST_F(Files, SettingsMayBeTypedAsPeopleDo) {
  const auto settings =
      must(sdk::load_settings(write("\xEF\xBB\xBF# mine\r\n\r\nKey_Mode: VOX\r\nmono: Yes  \r\nlayers: "
                                    "[voice, World]\r\nnet_volume:\r\n")));
  EXPECT_EQ(
      settings,
      (sdk::Settings{.key_mode = sdk::KeyMode::kVox, .layers = {true, false, false, true}, .mono = true}));
}

TEST_F(Files, DamagedSettingsAreNamedAndNotOverwritten) {
  for (const char* text : {"mono: true\nvolume: 9\n", "mono: true\nvolume: [1\n", "mono: true\nmono: false\n",
                           "layers:\n  ui: off\n", "mono: true\n---\nvolume: 0.5\n"}) {
    EXPECT_THAT(sdk::load_settings(write(text)).error().message,
                ::testing::ContainsRegex("file: line [23]: "));
    EXPECT_FALSE(sdk::save_settings({}, file).ok());
    EXPECT_EQ(std::filesystem::file_size(file), std::strlen(text));
  }
  EXPECT_EQ(sdk::load_settings(write(std::string(2 << 20, '#'))).error().code, sdk::ErrorCode::kLimitReached);
}

}  // namespace
}  // namespace wilco::testing
