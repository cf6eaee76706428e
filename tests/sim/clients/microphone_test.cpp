// The settings and calls that shape the microphone's sound, from the game's side and on recorded speech.

#include "tests/sim/clients/match.h"

namespace wilco::sim {
namespace {

using testing::reading;
using testing::scaled;
using testing::slice;

sdk::ClientOptions with_defaults(sdk::KeyMode mode) {
  return {.settings = {.key_mode = mode}, .output = {.channels = 1}, .max_talkers = 4};
}

using MicrophoneOptions = Match;

TEST_F(MicrophoneOptions, AutomaticGainIsOnUnlessItIsSwitchedOff) {
  WholeClient& ann = enter("ann", "blue", with_defaults(sdk::KeyMode::kPtt));
  WholeClient& bob = enter("bob", "blue");
  const auto level_heard = [&] {
    press_and_say(ann, scaled(slice(reading(), 0, 6000), 0.12F));
    return testing::decibels(dsp::rms(std::span(bob.heard).last(dsp::milliseconds(3000))));
  };
  const double levelled = level_heard();
  sdk::or_throw(ann->set("auto_gain", "off"));
  EXPECT_GT(levelled, level_heard() + 10);
}

TEST_F(MicrophoneOptions, VoxFollowsSoftSpeechUntilThePlayerSetsALevel) {
  WholeClient& ann = enter("ann", "blue", with_defaults(sdk::KeyMode::kVox));
  const auto frames_sent = [&] {
    const std::uint64_t before = ann->stats().frames_sent;
    ann.speak(scaled(slice(reading(), 0, 4000), 0.12F));
    run(5s);
    return ann->stats().frames_sent - before;
  };
  EXPECT_GT(frames_sent(), 160U);
  sdk::or_throw(ann->set("vox_threshold", "0.03"));
  EXPECT_LT(frames_sent(), 40U);
}

TEST_F(MicrophoneOptions, InputChannelExcludesTheOthersEvenIfItIsMissing) {
  sdk::ClientOptions options = for_tones();
  options.input.channels = 2;
  options.settings.input_channel = 1;
  WholeClient& ann = enter("ann", "blue", options);
  WholeClient& bob = enter("bob", "blue");
  const Pcm voice_and_desktop = testing::interleaved(sine(kPublicHz, 500, 0.15F), sine(kSecretHz, 500, 0.8F));
  press_and_say(ann, voice_and_desktop);
  EXPECT_GT(tone_ms(bob.heard, kPublicHz), 450);
  EXPECT_EQ(tone_ms(bob.heard, kSecretHz, 0.03F), 0);

  sdk::or_throw(ann->set("input_channel", "3"));
  press_and_say(ann, voice_and_desktop);
  EXPECT_EQ(bob.nets_heard().size(), 1U);
  EXPECT_EQ(ann->hud().message, "input_channel is 3, but the microphone has only 2");
}

TEST_F(MicrophoneOptions, TheEffectChangesWhatOthersAndTheMicrophoneTestHear) {
  WholeClient& ann = enter("ann", "blue");
  WholeClient& bob = enter("bob", "blue");
  ann->set_microphone_effect(
      [disguise = sine(kPublicHz, 100), at = std::size_t{0}](std::span<float> pcm) mutable {
        for (float& sample : pcm) sample = disguise[at++ % disguise.size()];
      });
  press_and_say(ann, sine(kSecretHz, 500));
  ann->set_mic_test(true);
  press_and_say(ann, sine(kSecretHz, 500));
  for (const WholeClient* listener : {&ann, &bob}) {
    EXPECT_GT(tone_ms(listener->heard, kPublicHz), 450);
    EXPECT_EQ(tone_ms(listener->heard, kSecretHz), 0);
  }
}

// Bob uses VOX, and his game plays sound itself, on loudspeakers that his microphone hears.
struct Loudspeakers : Match, sdk::TalkerSink {
  static constexpr int kSeconds = 10;

  Loudspeakers() {
    bob.after_pull = [this] {
      const auto block = std::span(engine_output).subspan(position, dsp::kBlock);
      if (gives_reference) bob.audio().push_echo_reference<float>(block);
      Pcm echo(dsp::kBlock);
      for (const auto& [ms, gain] : {std::pair{70, 0.6F}, {77, -0.2F}, {93, 0.1F}}) {
        for (std::size_t i = 0; i < echo.size(); ++i)
          echo[i] += gain * engine_output[position + i - dsp::milliseconds(ms)];
      }
      bob.speak(echo);
      position += dsp::kBlock;
    };
  }

  bool on_talker(const sdk::TalkerBlock& block) noexcept override {
    for (std::size_t i = 0; i < block.samples.size(); ++i)
      engine_output[position + block.start + i] += 0.7F * block.samples[i];
    return true;
  }

  double share_sent_back() {
    const std::uint64_t before = bob->stats().frames_sent;
    run(std::chrono::seconds(kSeconds));
    return static_cast<double>(bob->stats().frames_sent - before) / (50 * kSeconds);
  }

  void play_dialogue() { std::ranges::copy(dialogue, &engine_output[position]); }

  WholeClient& bob = enter("bob", "blue", with_defaults(sdk::KeyMode::kVox));
  const Pcm dialogue = slice(reading(), 0, 1000 * kSeconds);
  Pcm engine_output = silence(30'000);
  std::size_t position = dsp::milliseconds(100);
  bool gives_reference = false;
};

TEST_F(Loudspeakers, TalkersThatASinkTakesAreNotSentBack) {
  bob.sink = this;
  sdk::or_throw(enter("ann", "blue")->say({"", recording_of(dialogue)}, 1s));
  EXPECT_LT(share_sent_back(), 0.1);
  EXPECT_GT(dsp::rms(engine_output), 0.01);
}

TEST_F(Loudspeakers, TheGamesOwnDialogueIsSentBackUnlessItIsGivenAsAReference) {
  play_dialogue();
  EXPECT_GT(share_sent_back(), 0.7);
  run(1s);
  gives_reference = true;
  play_dialogue();
  EXPECT_LT(share_sent_back(), 0.1);
}

}  // namespace
}  // namespace wilco::sim
