#pragma once

// Signals for tests, and ways to measure them. All are mono, and at 48 kHz unless a rate is given.

#include <vector>

#include "libs/dsp/audio.h"

namespace wilco::testing {

using Pcm = std::vector<float>;
using PcmView = std::span<const float>;

Pcm silence(int ms);
Pcm sine(double hz, int ms, float amplitude = 0.3F, int rate = dsp::kRate);
Pcm white_noise(int ms, float rms, std::uint32_t seed = 1);
// Real speech from Debian's pocketsphinx-testdata: 25 s of a novel read aloud, and 10 s of another voice.
const Pcm& reading();
const Pcm& other_voice();
// 11 s of commands and numbers, on other microphones.
const Pcm& third_voice();

// The RMS of the frames that have speech.
double speech_dbfs(PcmView speech);
Pcm speech_at(Pcm speech, double dbfs);
// The share of those frames in which `heard` is not digital silence.
double share_sent(PcmView speech, PcmView heard);

Pcm join(std::initializer_list<Pcm> parts);
Pcm slice(PcmView pcm, int from_ms, int to_ms);
Pcm scaled(Pcm pcm, float gain);
// As long as the longer.
Pcm mixed(Pcm a, PcmView b);
Pcm channel(PcmView interleaved, int index, int channels = 2);
Pcm interleaved(PcmView left, PcmView right);
// What a microphone hears of `played` in a small room, `delay_ms` later, on a clock that is `ppm` fast.
Pcm room_echo(PcmView played, int delay_ms, double ppm);

float peak(PcmView pcm);
double decibels(double ratio);
// The amplitude at one frequency.
float tone_level(PcmView pcm, double hz, int rate = dsp::kRate);
// For how long, in all, that frequency is above `amplitude`.
int tone_ms(PcmView pcm, double hz, float amplitude = 0.05F);
float largest_step(PcmView pcm);

struct Match {
  std::size_t at = 0;
  float correlation = 0;
};
// Where `part` fits best.
Match find_in(PcmView whole, PcmView part);
// How many times `part` is there with at least this correlation.
int count_in(PcmView whole, PcmView part, float correlation);

}  // namespace wilco::testing
