#include <unistd.h>

#include <filesystem>
#include <future>

#include "tests/support/local_relay.h"
#include "tests/unit/c_api/c_player.h"

namespace wilco::testing {
namespace {

TEST(CErrors, NameTheCauseAndLeaveNoHandle) {
  const CPlayer player;
  wilco_client_options options;
  wilco_client_options_init(&options);
  options.output.rate = 7;
  wilco_client* client = player;
  EXPECT_FAILS(wilco_client_create(&options, &client), WILCO_ERROR_INVALID_ARGUMENT, "output rate");
  EXPECT_EQ(client, nullptr);

  EXPECT_FAILS(wilco_client_join(player, "nonsense"), WILCO_ERROR_INVALID_ARGUMENT, "token");
  EXPECT_FAILS(wilco_client_set(player, "bitrate", "1"), WILCO_ERROR_INVALID_ARGUMENT, "6000 to 128000");
  EXPECT_FAILS(wilco_client_set_key(player, 2, 1), WILCO_ERROR_INVALID_ARGUMENT, "WILCO_KEY_PRIMARY");
  EXPECT_FAILS(wilco_client_set_talker_signal(player, "ann", 1, 2), WILCO_ERROR_INVALID_ARGUMENT,
               "occlusion");
  EXPECT_FAILS(wilco_client_say(player, "", tone(440, 20).get(), "", 0, nullptr), WILCO_ERROR_WRONG_STATE,
               "room");
  const std::vector<const char*> crowd(1001, "ann");
  EXPECT_FAILS(wilco_client_set_blocked_players(player, crowd.data(), crowd.size()),
               WILCO_ERROR_LIMIT_REACHED, "1000");
  EXPECT_STREQ(wilco_speech_outcome_name(99), "unknown");
}

TEST(CErrors, NullIsRefusedOrIgnored) {
  const CPlayer player;
  EXPECT_FAILS(wilco_client_leave(nullptr), WILCO_ERROR_INVALID_ARGUMENT, "the client is NULL");
  EXPECT_FAILS(wilco_client_create(nullptr, nullptr), WILCO_ERROR_INVALID_ARGUMENT, "handle is NULL");
  EXPECT_FAILS(wilco_client_join(player, nullptr), WILCO_ERROR_INVALID_ARGUMENT, "the token is NULL");
  EXPECT_FAILS(wilco_client_pull(player, nullptr, 2), WILCO_ERROR_INVALID_ARGUMENT, "the buffer is NULL");
  EXPECT_FAILS(wilco_client_hud(nullptr), nullptr, "the client is NULL");
  const char* none = nullptr;
  EXPECT_FAILS(wilco_client_set_nets_off(player, &none, 1), WILCO_ERROR_INVALID_ARGUMENT,
               "an id in the list");
  ASSERT_OK(wilco_client_set_nets_off(player, nullptr, 0));
  EXPECT_EQ(wilco_client_wait_event(player, 1), nullptr);
  wilco_client_destroy(nullptr);
  wilco_free(nullptr);
}

TEST(CErrors, BuffersOfTheWrongLengthAreRefused) {
  const CPlayer player;
  ASSERT_OK(wilco_client_set_input_format(player, 8000, 2));
  wilco_format format;
  ASSERT_OK(wilco_client_input_format(player, &format));
  EXPECT_TRUE(format.rate == 8000 && format.channels == 2);
  ASSERT_OK(wilco_client_output_format(player, &format));
  EXPECT_EQ(format.rate, 48'000);

  Pcm pcm(32'002);
  ASSERT_OK(wilco_client_push(player, pcm.data(), 32'000));
  EXPECT_FAILS(wilco_client_push(player, pcm.data(), 32'002), WILCO_ERROR_LIMIT_REACHED, "2 s");
  EXPECT_FAILS(wilco_client_push(player, pcm.data(), 481), WILCO_ERROR_INVALID_ARGUMENT, "whole frames of 2");
  EXPECT_FAILS(wilco_client_pull(player, pcm.data(), 481), WILCO_ERROR_INVALID_ARGUMENT, "whole frames of 2");
  EXPECT_FAILS(wilco_client_pull(player, pcm.data(), SIZE_MAX), WILCO_ERROR_LIMIT_REACHED, "3600 s");
  wilco_sound* sound = nullptr;
  EXPECT_FAILS(wilco_sound_from_pcm(pcm.data(), 3, 48'000, 2, &sound), WILCO_ERROR_INVALID_ARGUMENT,
               "whole frames");
  EXPECT_FAILS(wilco_sound_from_pcm(pcm.data(), 3, 48'000, 0, &sound), WILCO_ERROR_INVALID_ARGUMENT,
               "channel count");
}

TEST(CClient, WaitsWithNoLimitOnANegativeTimeout) {
  const CPlayer player;
  ASSERT_OK(
      wilco_client_play_on_net(player, "atc", tone(440, 100).get(), nullptr, "Tower", nullptr, nullptr));
  EXPECT_EQ(own(wilco_client_wait_event(player, -1))->type, WILCO_EVENT_TRANSMISSION_STARTED);
  EXPECT_NE(own(wilco_client_wait_event(player, -1))->type, WILCO_EVENT_TRANSMISSION_STARTED);
}

TEST(CErrors, BelongToTheirThread) {
  wilco_client_leave(nullptr);
  EXPECT_EQ(std::async(std::launch::async, [] { return std::string(wilco_last_error()); }).get(), "");
  EXPECT_STREQ(wilco_last_error(), "the client is NULL");
}

TEST(CLibrary, DescribesItself) {
  EXPECT_STREQ(wilco_version(), WILCO_VERSION);
  EXPECT_THAT(wilco_noise_filter_name(), ::testing::MatchesRegex("rnnoise|speexdsp"));
  EXPECT_TRUE(wilco_has_module("files"));
  EXPECT_FALSE(wilco_has_module("file"));
}

TEST(CSettings, GoThroughAClientAndAFile) {
  const CPlayer player;
  const auto parsed = make(wilco_settings_destroy, wilco_settings_parse, "key_mode: vox");
  ASSERT_OK(wilco_client_set_settings(player, parsed.get()));
  ASSERT_OK(wilco_client_set(player, "player_volume.a.b", "0.5"));
  EXPECT_STREQ(own(wilco_client_get(player, "key_mode"))->text, "vox");
  const auto now = make(wilco_settings_destroy, wilco_client_settings, player.client.get());
  EXPECT_STREQ(own(wilco_settings_get(now.get(), "Key_Mode"))->text, "vox");
  EXPECT_STREQ(own(wilco_settings_get(now.get(), "player_volume.a.b"))->text, "0.5");
  EXPECT_STREQ(own(wilco_settings_get(now.get(), "net_volume.atc"))->text, "1");
  EXPECT_FAILS(wilco_settings_get(now.get(), "loudness"), nullptr, "no setting \"loudness\"");
  const auto list = own(wilco_settings_entries(now.get()));
  EXPECT_STREQ(list->entries[list->count - 1].key, "player_volume.a.b");
  EXPECT_THAT(own(wilco_settings_format(now.get()))->text, ::testing::HasSubstr("key_mode: vox"));

  const std::string path = ::testing::TempDir() + "réglages-" + std::to_string(getpid()) + ".yaml";
  ASSERT_OK(wilco_settings_save(now.get(), path.c_str()));
  const auto loaded = make(wilco_settings_destroy, wilco_settings_load, path.c_str());
  EXPECT_TRUE(std::filesystem::remove(path));
  EXPECT_TRUE(wilco_settings_equal(loaded.get(), now.get()));
  EXPECT_FALSE(wilco_settings_equal(loaded.get(), parsed.get()));
}

TEST(CSounds, GoThroughAFile) {
  const Pcm stereo = interleaved(sine(500, 250, 0.3F, 24'000), sine(500, 250, 0.3F, 24'000));
  const std::string path = ::testing::TempDir() + "音-" + std::to_string(getpid()) + ".wav";
  const auto writer = make(wilco_wav_writer_destroy, wilco_wav_writer_create, path.c_str(), 24'000, 2);
  ASSERT_OK(wilco_wav_writer_write(writer.get(), stereo.data(), stereo.size()));
  const auto loaded = make(wilco_sound_destroy, wilco_sound_load, path.c_str());
  EXPECT_TRUE(std::filesystem::remove(path));
  wilco_sound* missing = nullptr;
  EXPECT_FAILS(wilco_sound_load(path.c_str(), &missing), WILCO_ERROR_IO, path);

  const auto mono = make(wilco_sound_destroy, wilco_sound_to_mono, loaded.get());
  wilco_sound_info info;
  ASSERT_OK(wilco_sound_describe(mono.get(), &info));
  EXPECT_EQ(info.channels, 1);
  EXPECT_EQ(info.duration_us, 250'000);
  EXPECT_NEAR(tone_level({info.samples, info.count}, 500), 0.3, 0.02);

  const std::vector<std::int16_t> half(480, 16'384);
  const auto from_s16 =
      make(wilco_sound_destroy, wilco_sound_from_pcm_s16, half.data(), half.size(), 48'000, 2);
  ASSERT_OK(wilco_sound_describe(from_s16.get(), &info));
  EXPECT_TRUE(info.channels == 2 && info.count == 480 && info.samples[9] == 0.5F);
}

TEST(CSounds, ArePlacedMovedAndStopped) {
  CPlayer player;
  // Its left and right peaks, once changes have glided in.
  const auto settle = [&] {
    for (int i = 0; i < 50; ++i) player.pull();
    const auto last = PcmView(player.heard).last(960);
    return std::pair(peak(channel(last, 0)), peak(channel(last, 1)));
  };
  const Pcm pcm = sine(1000, 100);
  wilco_play_options options;
  wilco_play_options_init(&options, WILCO_LAYER_ITEM);
  options.loop = options.has_position = 1;
  options.position = {3, 0, 0};
  wilco_sound_id id = 0;
  ASSERT_OK(wilco_client_play(
      player, make(wilco_sound_destroy, wilco_sound_from_pcm, pcm.data(), pcm.size(), 48'000, 1).get(),
      &options, &id));
  const float loud = settle().second;
  EXPECT_GT(loud, 10 * settle().first);

  const wilco_vec3 origin{};
  const wilco_vec3 backward{0, 0, 1};
  ASSERT_OK(wilco_client_set_listener(player, &origin, &backward, nullptr));
  EXPECT_NEAR(settle().first, loud, 0.002);
  const wilco_vec3 other_side{-3, 0, 0};
  ASSERT_OK(wilco_client_set_position(player, id, &other_side));
  ASSERT_OK(wilco_client_set_gain(player, id, 2));
  EXPECT_NEAR(settle().second, 2 * loud, 0.002);
  ASSERT_OK(wilco_client_stop(player, id));
  EXPECT_EQ(settle().second, 0);
}

TEST(CSources, AreReadAndThenReleasedOnce) {
  std::string calls;
  const wilco_source_callbacks callbacks{
      .read = [](void*, float* left, float*, size_t frames) { std::fill_n(left, frames, 0.5F); },
      .set_active = [](void* user,
                       wilco_bool on) { *static_cast<std::string*>(user) += on ? "on " : "off "; },
      .release = [](void* user) { *static_cast<std::string*>(user) += "released"; }};
  {
    const CPlayer player;
    ASSERT_OK(wilco_client_play_source(
        player, make(wilco_source_destroy, wilco_source_create, &callbacks, &calls).get(), nullptr, nullptr));
    ASSERT_OK(wilco_client_set_output_format(player, 48'000, 4));
    std::vector<std::int16_t> out(4 * 24'000);
    ASSERT_OK(wilco_client_pull_s16(player, out.data(), out.size()));
    EXPECT_NEAR(out[out.size() - 4], 0.5 * 0.6 * 32'768, 20);
    EXPECT_EQ(calls, "on ");
  }
  EXPECT_EQ(calls, "on off released");
}

TEST(CClient, PlaysItsMicTestAndCancelsSpeech) {
  CPlayer player;
  std::vector<std::int16_t> block;
  for (const float sample : sine(1000, 10)) block.push_back(dsp::to_int16(sample));
  player.step = [&] {
    wilco_client_push_s16(player, block.data(), block.size());
    player.pull();
  };
  ASSERT_OK(wilco_client_set(player, "echo_cancel", "off"));
  ASSERT_OK(wilco_client_set_mic_test(player, 1));
  ASSERT_OK(wilco_client_set_key(player, WILCO_KEY_PRIMARY, 1));
  player.until([&] { return player.ms_of(1000) >= 100; });

  wilco_speech_id id = 0;
  ASSERT_OK(wilco_client_play_on_net(player, "atc", tone(440, 10'000).get(), nullptr, "Tower", nullptr, &id));
  ASSERT_OK(wilco_client_cancel(player, id));
  const auto ended = player.next(WILCO_EVENT_SPEECH_ENDED);
  EXPECT_EQ(ended->outcome, WILCO_SPEECH_CANCELLED);
  EXPECT_FALSE(ended->unknown_net) << "there is no room to lack it";
}

TEST(CStations, ReportTheirState) {
  if (!wilco_has_module("stations")) GTEST_SKIP() << "NOT TESTED: wilco::stations was left out";
  wilco_source* refused = nullptr;
  EXPECT_FAILS(wilco_station_open("ftp://127.0.0.1/", &refused), WILCO_ERROR_INVALID_ARGUMENT, "http");
  const LocalRelay no_web_server;
  const std::string url = "http://" + to_string(no_web_server.address());
  const auto station = make(wilco_source_destroy, wilco_station_open, url.c_str());
  EXPECT_EQ(own(wilco_station_get_status(station.get()))->state, WILCO_STATION_OFF);
  CPlayer player;
  ASSERT_OK(wilco_client_play_source(player, station.get(), nullptr, nullptr));
  player.until([&] { return own(wilco_station_get_status(station.get()))->state == WILCO_STATION_RETRYING; });
  EXPECT_STRNE(own(wilco_station_get_status(station.get()))->error, "");
}

TEST(CDevices, PullTheClientAndMayOutliveIt) {
  if (!wilco_has_module("devices")) GTEST_SKIP() << "NOT TESTED: wilco::devices was left out";
  setenv("SDL_AUDIODRIVER", "dummy", 1);
  std::atomic<int> blocks = 0;
  wilco_device_options options;
  wilco_device_options_init(&options);
  options.input = 0;
  options.on_talker = [](void* user, const wilco_talker_block*) {
    return ++*static_cast<std::atomic<int>*>(user);
  };
  options.user = &blocks;
  CPlayer player;
  player.step = [] {};
  const auto devices = make(wilco_devices_destroy, wilco_devices_open, player.client.get(), &options);
  player.until([&] {
    return own(wilco_devices_output(devices.get()))->state == WILCO_DEVICE_OPEN &&
           own(wilco_devices_input(devices.get()))->state == WILCO_DEVICE_OFF;
  });
  ASSERT_OK(
      wilco_client_play_on_net(player, "atc", tone(440, 5000).get(), nullptr, "Tower", nullptr, nullptr));
  player.until([&] { return blocks > 0; });
  player.client.reset();
  const auto output = own(wilco_devices_output(devices.get()));
  ASSERT_GT(output->available_count, 0);
  EXPECT_STRNE(output->available[0], "");
}

}  // namespace
}  // namespace wilco::testing
