// Microphones as players have them. What is measured is what a listener decodes.

#include <gtest/gtest.h>

#include <map>
#include <numbers>

#include "libs/acoustics/room.h"
#include "libs/dsp/biquad.h"
#include "libs/dsp/downmix.h"
#include "tests/unit/audio/sender_rig.h"

namespace wilco::testing {
namespace {

using capture::KeyMode;

Pcm at_dbfs(Pcm pcm, double dbfs) {
  const float gain = static_cast<float>(std::pow(10, dbfs / 20)) / dsp::rms(pcm);
  return scaled(std::move(pcm), gain);
}

Pcm low_passed(Pcm pcm, double hz) {
  dsp::Biquad filter;
  filter.tune(dsp::Biquad::low_pass(hz));
  filter.process(pcm);
  return pcm;
}

// Harmonics that fall as 1 / n^`slope`, on a pitch that is a function of seconds.
template <typename PitchAt>
Pcm harmonics(int ms, int count, double slope, PitchAt hz) {
  Pcm pcm = silence(ms);
  for (int n = 1; n <= count; ++n) {
    const double amplitude = std::pow(n, -slope);
    double phase = n * n;
    for (double i = 0; float& sample : pcm) {
      phase += 2 * std::numbers::pi * n * hz(i++ / dsp::kRate) / dsp::kRate;
      sample += static_cast<float>(amplitude * std::sin(phase));
    }
  }
  return pcm;
}

Pcm buzz(double hz, int count, int ms) {
  return harmonics(ms, count, 1, [hz](double /*seconds*/) { return hz; });
}

// `sound`, dying away with this time constant, at irregular moments about `apart_ms` apart.
Pcm strikes(Pcm sound, float decay_ms, int apart_ms, int ms) {
  for (float i = 0; float& sample : sound) sample *= std::exp(-i++ / (48 * decay_ms));
  Pcm pcm = silence(600);
  for (std::uint32_t i = 0; std::ssize(pcm) < dsp::milliseconds(ms); ++i) {
    pcm = join({pcm, mixed(silence(static_cast<int>(apart_ms * (1 + dsp::noise(i) / 2))), sound)});
  }
  return pcm;
}

Pcm heard_with_key_held(PcmView pcm, const capture::MicrophoneSettings& settings = {}) {
  MicRig rig;
  rig.mic.configure(settings, rig.now);
  rig.keys(true, false);
  rig.speak(pcm);
  return rig.heard(pcm.size());
}

Pcm heard_in_mode(KeyMode mode, PcmView pcm) {
  MicRig rig({.mode = mode}, true);
  rig.speak(pcm);
  return rig.heard(pcm.size());
}

Pcm through_chain(Pcm pcm, const capture::CaptureOptions& options) {
  dsp::Tape captured;
  const dsp::Tape unused;
  capture::CaptureChain chain(captured, {unused, unused, unused});
  chain.configure(options);
  for (dsp::Samples at = 0; at < std::ssize(pcm); at += dsp::kBlock) {
    captured.write(PcmView(pcm).subspan(at, dsp::kBlock));
    dsp::Block block;
    chain.process(at, captured.end(), block);
    std::ranges::copy(block, &pcm[at]);
  }
  return pcm;
}

class Talker : public ::testing::TestWithParam<const Pcm& (*)()> {
 protected:
  // After a second in which only the room is heard.
  static Pcm words(double dbfs, int ms) {
    return join({silence(1000), speech_at(slice(GetParam()(), 0, ms), dbfs)});
  }
};

TEST_P(Talker, AHeldKeySendsSoftSpeechWhateverElseTheMicrophoneHears) {
  const Pcm speech = words(-40, 3000);
  const std::map<std::string, Pcm> noises{{"hum", at_dbfs(sine(50, 4000), -23)},
                                          {"buzz", at_dbfs(buzz(59.9, 25, 4000), -23)},
                                          {"whine", at_dbfs(sine(400, 4000), -30)},
                                          {"rumble", at_dbfs(low_passed(white_noise(4000, 1), 70), -23)},
                                          {"hiss", at_dbfs(white_noise(4000, 1), -40)},
                                          {"offset", Pcm(speech.size(), 0.3F)}};
  for (const auto& [name, noise] : noises) {
    EXPECT_GE(share_sent(speech, heard_with_key_held(mixed(speech, noise))), 0.9) << name;
  }
}

TEST_P(Talker, HumIsRemovedWithoutTheNoiseFilter) {
  for (const double hz : {50.0, 59.9}) {
    const Pcm hum = at_dbfs(buzz(hz, 5, 4000), -23);
    const Pcm heard = heard_with_key_held(
        mixed(words(-40, 3000), hum), {.noise_filter = false, .auto_gain = false, .gate = {.vad = false}});
    EXPECT_LT(decibels(dsp::rms(slice(heard, 1500, 3900))), -38) << hz;
    EXPECT_LT(decibels(tone_level(slice(heard, 1500, 3900), 3 * hz) / tone_level(hum, 3 * hz)), -20) << hz;
  }
}

TEST_P(Talker, SoftAndLoudSpeechAreHeardAlikeAndPausesStayQuiet) {
  const Pcm hiss = at_dbfs(white_noise(8500, 1), -62);
  for (const bool noise_filter : {true, false}) {
    std::vector<double> levels;
    for (const double dbfs : {-18, -42}) {
      const Pcm heard = heard_with_key_held(mixed(words(dbfs, 6500), hiss),
                                            {.noise_filter = noise_filter, .gate = {.vad = false}});
      levels.push_back(speech_dbfs(slice(heard, 4500, 7500)));
      EXPECT_LT(decibels(dsp::rms(slice(heard, 7900, 8400))), -61) << dbfs;
    }
    EXPECT_NEAR(levels[0], levels[1], 3) << noise_filter;
    EXPECT_NEAR(levels[0], -21, 4) << noise_filter;
  }
}

TEST_P(Talker, OpensVoxAndAnOpenMicAtAnyLevel) {
  for (const auto& [mode, dbfs] :
       {std::pair{KeyMode::kVox, -40}, {KeyMode::kVox, -12}, {KeyMode::kOpen, -50}}) {
    const Pcm speech = words(dbfs, 5000);
    const Pcm heard = heard_in_mode(mode, mixed(speech, at_dbfs(white_noise(6000, 1), -62)));
    EXPECT_GE(share_sent(speech, heard), 0.9) << dbfs;
  }
}

TEST_P(Talker, ARaisedVoiceWithHighGainIsLimitedAndNotClipped) {
  const Pcm speech = words(-16, 6000);
  for (const bool auto_gain : {true, false}) {
    // Before the codec, whose error would hide the distortion, and against the same chain at a harmless gain.
    const Pcm loud = through_chain(speech, {.noise_filter = false, .auto_gain = auto_gain, .gain = 4});
    const Pcm clean = through_chain(speech, {.noise_filter = false, .auto_gain = false, .gain = 0.25F});
    double distortion = 0;  // What a gain for each 10 ms does not explain.
    for (std::size_t at = dsp::kRate; at < loud.size(); at += dsp::kBlock) {
      const PcmView block = PcmView(loud).subspan(at, dsp::kBlock);
      const double share = acoustics::distortion_of(block, PcmView(clean).subspan(at, dsp::kBlock));
      distortion += share * share * dsp::dot(block, block);
    }
    EXPECT_LT(std::sqrt(distortion / dsp::dot(loud, loud)), 0.05) << auto_gain;
    EXPECT_LT(peak(loud), 0.9);
  }
}

Pcm downmixed(const std::vector<Pcm>& channels, int selected = 0) {
  dsp::Downmix downmix(static_cast<int>(channels.size()));
  downmix.select(selected);
  Pcm out(channels[0].size());
  for (std::size_t at = 0; at < out.size(); at += dsp::kBlock) {
    Pcm frames;
    for (std::size_t i = at; i < at + dsp::kBlock; ++i) {
      for (const Pcm& pcm : channels) frames.push_back(pcm[i]);
    }
    downmix.process(PcmView(frames), std::span(out).subspan(at, dsp::kBlock));
  }
  return out;
}

TEST_P(Talker, AnyWiringOfChannelsKeepsTheLevel) {
  const Pcm voice = words(-30, 2000);
  const Pcm inverted = scaled(voice, -1);
  const Pcm dead = white_noise(3000, 0.0003F);
  const std::map<std::string, std::vector<Pcm>> wirings{
      {"inverted", {voice, inverted}},
      {"inverted and weaker", {mixed(scaled(inverted, 0.7F), dead), voice}},
      {"two pairs", {voice, inverted, inverted, voice}},
      {"one of six", {dead, dead, dead, dead, voice, dead}},
      {"beside an offset", {Pcm(voice.size(), 0.2F), voice}},
      {"beside hum", {voice, sine(50, 3000, 0.03F)}}};
  for (const auto& [name, channels] : wirings) {
    const Pcm out = downmixed(channels);
    EXPECT_NEAR(decibels(std::abs(dsp::dot(out, voice)) / dsp::dot(voice, voice)), 0, 3) << name;
  }
}

TEST_P(Talker, AChosenChannelExcludesALouderOne) {
  const Pcm voice = words(-40, 1000);
  const Pcm desktop = slice(reading(), 9000, 11'000);
  EXPECT_TRUE(downmixed({voice, desktop}, 1) == voice);
  EXPECT_TRUE(downmixed({desktop, desktop, voice}, 3) == voice);
  EXPECT_EQ(peak(downmixed({desktop, desktop}, 3)), 0);
}

INSTANTIATE_TEST_SUITE_P(Recorded, Talker, ::testing::Values(reading, other_voice, third_voice));

TEST(NotSpeech, KeepsVoxAndAnOpenMicShut) {
  const auto siren = [](double seconds) { return 800 + 300 * std::sin(3 * seconds); };
  const std::map<std::string, Pcm> sounds{
      {"typing", strikes(mixed(white_noise(50, 0.2F), sine(620, 50, 0.1F)), 8, 130, 3000)},
      {"knocking", strikes(mixed(sine(130, 300), sine(347, 300, 0.1F)), 50, 400, 3000)},
      {"breath", strikes(low_passed(white_noise(500, 0.2F), 1200), 300, 900, 3000)},
      {"beeps", strikes(at_dbfs(buzz(880, 3, 150), -20), 1000, 400, 3000)},
      {"siren", at_dbfs(harmonics(3000, 1, 1, siren), -25)},
      {"buzz", at_dbfs(buzz(50, 25, 3000), -23)},
      {"rumble", join({silence(1000), at_dbfs(low_passed(white_noise(2000, 1), 150), -20)})}};
  for (const auto& [name, sound] : sounds) {
    for (const KeyMode mode : {KeyMode::kVox, KeyMode::kOpen}) {
      EXPECT_EQ(peak(heard_in_mode(mode, mixed(sound, white_noise(3000, 0.0005F)))), 0) << name;
    }
  }
}

TEST(NoiseFilter, KeepsABreathySungNote) {
  struct Note {
    double hz;
    double vibrato;
    float breath;
  };
  for (const Note& note : {Note{880, 0.015, 0.5F}, {1175, 0, 0.3F}, {587, 0.02, 0.7F}, {294, 0.01, 0.3F}}) {
    const auto pitch = [&](double seconds) { return note.hz * (1 + note.vibrato * std::sin(35 * seconds)); };
    const Pcm tone = at_dbfs(harmonics(2500, 4, 2, pitch), -23);
    const Pcm breath = scaled(at_dbfs(low_passed(white_noise(2500, 1), 5000), -23), note.breath);
    const Pcm heard = heard_with_key_held(join({silence(500), mixed(tone, breath)}), {.auto_gain = false});
    EXPECT_GT(dsp::rms(slice(heard, 500, 2900)) / dsp::rms(tone), 0.85) << note.hz;
  }
}

TEST(NoiseFilter, DoesNotKeepAMachinesWhineForLong) {
  const Pcm whine = at_dbfs(sine(400, 7000), -35);
  const Pcm out = through_chain(mixed(whine, white_noise(7000, 0.0005F)), {});
  EXPECT_LT(decibels(dsp::rms(slice(out, 6000, 7000))), -50);
}

TEST(Vox, WithAThresholdGoesByLevelAlone) {
  for (const double dbfs : {-50, -20}) {
    MicRig rig({.mode = KeyMode::kVox, .vox_threshold = 0.05F}, true);
    rig.speak(speech_at(slice(reading(), 0, 4000), dbfs));
    EXPECT_EQ(rig.sent.empty(), dbfs == -50);
  }
}

TEST(MicrophoneEffect, IsHeardAndCannotOverloadTheEncoder) {
  MicRig rig;
  rig.mic.set_effect([tone = sine(1000, 10, 100)](std::span<float> pcm) {
    std::ranges::copy(tone, pcm.begin());
    pcm[0] = NAN;
  });
  rig.keys(true, false);
  rig.speak(slice(reading(), 500, 1500));
  const Pcm heard = rig.sent.at(0).decoded();
  EXPECT_GT(tone_ms(heard, 1000), 950);
  EXPECT_LT(dsp::rms(heard), 0.9);
}

}  // namespace
}  // namespace wilco::testing
