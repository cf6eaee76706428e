#include <gmock/gmock.h>

#include <set>
#include "libs/dsp/cues.h"

#include "tests/unit/sdk/room.h"

namespace wilco::testing {
namespace {

Pcm cue_of(std::span<const std::int16_t> cue, std::size_t from, std::size_t count) {
  Pcm pcm;
  for (const std::int16_t sample : cue.subspan(from, count)) pcm.push_back(dsp::to_unit(sample));
  return pcm;
}

TEST_F(SdkRoom, ABotAndTheGameItselfSoundAlike) {
  model::Net tower = model::make_net("tower", model::NetKind::kAtc);
  tower.name = "TWR";
  tower.profile = {.gain = 0.5F, .band_low_hz = 500, .band_high_hz = 2000};
  set_net(tower);
  must(bob->set("radio_effect", "on"));
  const sdk::Speech speech{"tower", sound_of(mixed(sine(200, 600, 0.1F), sine(1000, 600, 0.1F))), "cleared"};

  std::array<Pcm, 2> heard;
  for (std::size_t turn = 0; turn < 2; ++turn) {
    table.until([&] { return bob->music_gain() == 1; });
    bob.heard.clear();
    must(turn == 0 ? alice->say(speech) : bob->play_on_net(speech, {"Viper"}));
    table.until([&] { return bob->music_gain() < 0.46F; });
    table.hear_out(bob, turn + 1);
    heard.at(turn) = bob.left();
    EXPECT_EQ(bob.told<sdk::TransmissionStarted>().at(turn).talker.subtitle, "[TWR] Viper: cleared");
    EXPECT_EQ(count_in(heard.at(turn), cue_of(dsp::key_click(), 0, 240), 0.9F), 1);
    EXPECT_EQ(count_in(heard.at(turn), cue_of(dsp::squelch_tail(), 480, 240), 0.99F), 1);
  }
  const auto level = [](const Pcm& pcm, int hz) {
    Pcm levels;
    for (std::size_t at = 0; at + 960 <= pcm.size(); at += 960) {
      const PcmView part = PcmView(pcm).subspan(at, 960);
      if (tone_level(part, 1000) > 0.04) levels.push_back(tone_level(part, hz));
    }
    std::ranges::sort(levels);
    return decibels(levels.at(levels.size() / 2));
  };
  EXPECT_NEAR(level(heard[0], 1000), decibels(0.1 * 2.25 * 0.94 * 0.5 * 0.6), 1);
  for (const int hz : {200, 1000}) EXPECT_NEAR(level(heard[0], hz), level(heard[1], hz), 0.5);
}

TEST_F(SdkRoom, ATalkerIsHeardWhereTheyAreAndFadesToNothingAtTheRange) {
  model::Net near = model::make_net("near", model::NetKind::kTeam);
  near.positional = true;
  near.range_m = 100;
  set_net(near);
  must(alice->say({"near", sound_of(sine(600, 30'000))}));
  const auto until_levels = [&](double left, double right) {
    table.until([&] {
      bob.heard.erase(bob.heard.begin(),
                      bob.heard.end() - std::min<std::ptrdiff_t>(std::ssize(bob.heard), 4800));
      return std::abs(tone_level(bob.left(), 600) - 0.18 * left) < 0.008 &&
             std::abs(tone_level(bob.right(), 600) - 0.18 * right) < 0.008;
    });
  };
  until_levels(0.81, 0);
  must(bob->set_listener({.facing = sdk::Vec3{0, 0, 1}}));
  until_levels(0, 0.81);
  relay.update({.positions = {{alice_session.id, {-50, 0, 0}}}});
  until_levels(0, 0.25);
  must(bob->set("mono", "on"));
  until_levels(0.177, 0.177);
  relay.update({.positions = {{alice_session.id, {-100, 0, 0}}}});
  table.until([&] { return bob.is_quiet(10); });
  EXPECT_EQ(bob->hud().on_air.size(), 1U);
}

TEST(SdkTalkers, OneWhoseVoiceIsTakenStillHasALastBlock) {
  struct Sink : sdk::TalkerSink {
    bool on_talker(const sdk::TalkerBlock& block) noexcept override {
      (block.last ? ended : open).insert(block.transmission);
      if (open.size() == 1 && !block.samples.empty() && tone_level(block.samples, 1000) > 0.1) ++spoken;
      return true;
    }
    std::set<sdk::TransmissionId> open, ended;
    int spoken = 0;
  } sink;
  Player player({.settings = {.jitter_frames = 12, .jitter_adaptive = false}, .max_talkers = 1});
  player.sink = &sink;
  Table table{&player};
  must(player->play_on_net({"atc", sound_of(sine(1000, 100))}, {"first"}));
  table.until_told<sdk::TransmissionEnded>(player);
  // To a little past its speech, and so into its squelch.
  for (int before = -1; sink.spoken == 0 || std::exchange(before, sink.spoken) != sink.spoken;) {
    for (int i = 0; i < 4; ++i) player.step();
  }
  ASSERT_TRUE(sink.ended.empty());
  must(player->play_on_net({"atc", sound_of(sine(500, 100))}, {"second"}));
  while (player->hud().on_air.empty() && player->wait_event(std::chrono::seconds(30))) continue;
  table.until([&] { return sink.ended.size() == 2; });
  EXPECT_EQ(sink.open, sink.ended);
}

// It needs no server, and sounds need no real time.
struct SdkAlone : ::testing::Test {
  void pull(int ms) {
    player.heard.clear();
    for (; ms > 0; ms -= 10) player.step();
  }

  struct Hum final : sdk::Source {
    void set_active(bool on) override { active = on; }
    void read(std::span<float> left, std::span<float> /*right*/) noexcept override {
      std::ranges::fill(left, 1.0F);
      ++reads;
    }
    bool active = false;
    int reads = 0;
  };

  Player player;
  Table table{&player};
};

TEST_F(SdkAlone, SixteenLoudTalkersAndEveryLayerStayWithinFullScale) {
  for (const char* key : {"volume", "net_volume.atc"}) must(player->set(key, "2"));
  must(player->set("radio_effect", "on"));
  must(player->set("ducking", "0"));
  const sdk::Sound loud = sound_of(scaled(slice(reading(), 500, 1000), 30));
  for (int i = 0; i < 16; ++i) {
    must(player->set("player_volume.t" + std::to_string(i), "2"));
    must(player->play_on_net({"atc", loud}, {"t" + std::to_string(i)}));
  }
  table.until([&] { return player->hud().on_air.size() == 16; });
  for (const sdk::Layer layer :
       {sdk::Layer::kMedia, sdk::Layer::kItem, sdk::Layer::kWorld, sdk::Layer::kUi}) {
    must(player->play(loud, {.layer = layer, .gain = 4}));
  }
  float deepest = 1;
  table.until([&] {
    deepest = std::min(deepest, player->stats().limiter_gain);
    return player.told<sdk::TransmissionEnded>().size() == 16;
  });
  table.hear_out(player, 16);
  EXPECT_LT(deepest, 0.1);
  EXPECT_GT(peak(player.heard), 0.9);
  EXPECT_LT(peak(player.heard), 0.99);
}

TEST_F(SdkAlone, MonoCentresEveryLayer) {
  const sdk::Sound left_only = sound_of(interleaved(sine(500, 100), silence(100)), 2);
  for (const sdk::Layer layer :
       {sdk::Layer::kMedia, sdk::Layer::kItem, sdk::Layer::kWorld, sdk::Layer::kUi}) {
    for (const auto& position : {std::optional<sdk::Vec3>{}, {{-3, 0, 0}}}) {
      for (const bool mono : {false, true}) {
        must(player->set("mono", mono ? "on" : "off"));
        must(player->play(left_only, {.layer = layer, .position = position}));
        pull(100);
        EXPECT_GT(peak(player.left()), 0.01);
        EXPECT_TRUE(player.right() == (mono ? player.left() : silence(100)));
      }
    }
  }
}

TEST_F(SdkAlone, LeftHandedAxesKeepLeftOnTheLeft) {
  Player unreal({.axes = {.right = {0, 1, 0}, .up = {0, 0, 1}, .forward = {1, 0, 0}}});
  must(unreal->set_listener({.position = {100, 100, 0}, .facing = sdk::Vec3{0, 5, 0}}));
  must(unreal->play(sound_of(sine(500, 10)), {.position = sdk::Vec3{103, 100, 0}}));
  unreal.step();
  EXPECT_GT(peak(unreal.left()), 0.1);
  EXPECT_EQ(peak(unreal.right()), 0);
}

TEST_F(SdkAlone, LayersThatAreOffRestAndComeBack) {
  const auto hum = std::make_shared<Hum>();
  const sdk::SoundId station = must(player->play(hum));
  must(player->play(sound_of(sine(600, 50)), {.layer = sdk::Layer::kItem, .loop = true}));
  EXPECT_TRUE(hum->active);
  pull(100);

  must(player->set("layers", "voice"));
  EXPECT_FALSE(hum->active);
  pull(500);
  EXPECT_LT(largest_step(player.left()), 0.01);
  const int reads = hum->reads;
  must(player->play(sound_of(sine(1400, 5000))));
  must(player->play(must(sdk::Sound::tone(2000, std::chrono::milliseconds(50))), {.layer = sdk::Layer::kUi}));
  pull(100);
  EXPECT_EQ(tone_ms(player.left(), 2000), 50);
  EXPECT_EQ(peak(slice(player.left(), 50, 100)), 0);
  EXPECT_EQ(hum->reads, reads);

  must(player->set("layers", "voice, item, media, world"));
  EXPECT_TRUE(hum->active);
  player->stop(station);
  EXPECT_FALSE(hum->active);
  pull(500);
  EXPECT_NEAR(tone_level(slice(player.left(), 400, 500), 600), 0.3 * 0.3 * 0.6, 0.001);
  EXPECT_LT(tone_level(player.left(), 1400), 0.001);
}

TEST_F(SdkAlone, BadArgumentsAndLimitsAreNamed) {
  using ::testing::HasSubstr;
  const sdk::Sound beep = sound_of(sine(500, 10));
  EXPECT_EQ(player->play(beep, {.gain = 5}).error().message, "gain must be from 0 to 4, not 5");
  EXPECT_THAT(player->play(beep, {.position = sdk::Vec3{NAN, 0, 0}}).error().message, HasSubstr("finite"));
  EXPECT_THAT(player->set_listener({.facing = sdk::Vec3{}}).error().message, HasSubstr("facing"));
  EXPECT_THAT(player->set_talker_signal("bob", {.quality = 2}).error().message, HasSubstr("quality"));
  EXPECT_THAT(sdk::Client::create({.input = {4000, 1}}).error().message, HasSubstr("from 8000 to 192000"));
  EXPECT_THAT(player->play_on_net({"atc", beep, std::string(513, 'x')}, {"t"}).error().message,
              HasSubstr("512"));

  sdk::SoundId last{};
  for (int i = 0; i < 256; ++i) last = must(player->play(beep, {.loop = true}));
  EXPECT_EQ(player->play(beep).error().code, sdk::ErrorCode::kLimitReached);
  player->stop(last);
  EXPECT_NE(must(player->play(beep)), last);
}

TEST_F(SdkAlone, TheGameCanMuffleOneTalker) {
  must(player->set_talker_signal("wall", {.occlusion = 1}));
  must(player->play_on_net({"atc", sound_of(sine(2000, 300))}, {"wall"}));
  must(player->play_on_net({"atc", sound_of(sine(3000, 300))}, {"open"}));
  table.hear_out(player, 2);
  EXPECT_EQ(tone_ms(player.left(), 2000), 0);
  EXPECT_GE(tone_ms(player.left(), 3000), 280);
}

TEST_F(SdkAlone, AMicTestOnAnOddDeviceKeepsPitchLengthAndLevel) {
  must(player->set_input_format({44'100, 2}));
  must(player->set_output_format({44'100, 6}));
  // A steady tone that is also being played cannot be told from its own echo.
  must(player->set("echo_cancel", "off"));
  player->set_mic_test(true);
  player->set_key(sdk::Key::kPrimary, true);
  const Pcm tone = sine(600, 1000, 0.3F, 44'100);
  std::vector<std::int16_t> in(2 * tone.size());
  for (std::size_t i = 0; i < tone.size(); ++i) in[2 * i + 1] = dsp::to_int16(tone[i]);
  in.resize(2 * in.size());

  Pcm out;
  auto due = std::chrono::steady_clock::now();
  for (std::size_t at = 0, frames = 0; at + 1024 < in.size() / 2; at += frames) {
    frames = 97 + at % 613;
    std::this_thread::sleep_until(due += std::chrono::nanoseconds(frames * 1'000'000'000 / 44'100));
    if (at >= tone.size()) player->release_keys();
    player->push(std::span<const std::int16_t>(in).subspan(2 * at, 2 * frames));
    out.resize(out.size() + 6 * frames);
    player->pull(std::span(out).last(6 * frames));
  }
  const Pcm left = channel(out, 0, 6);
  EXPECT_TRUE(left == channel(out, 1, 6));
  EXPECT_EQ(peak(channel(out, 2, 6)), 0);
  int heard_ms = 0;
  for (std::size_t at = 0; at + 882 <= left.size(); at += 882) {
    heard_ms += std::abs(tone_level(PcmView(left).subspan(at, 882), 600, 44'100) - 0.18) < 0.04 ? 20 : 0;
  }
  EXPECT_NEAR(heard_ms, 1000, 100);
}

}  // namespace
}  // namespace wilco::testing
