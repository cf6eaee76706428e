#include "clients/radio/sounds.h"

#include <array>
#include <cmath>
#include <numbers>

namespace wilco::radio {
namespace {

// A mono loop, made of struck notes.
class SynthTrack {
 public:
  explicit SynthTrack(double seconds) : pcm_(static_cast<std::size_t>(seconds * sdk::kSampleRate)) {}

  // A sine that dies away. Past the end it rings on at the start, so that a loop has no seam.
  void strike(double at, double hz, double level, double decay_s) {
    const double step = 2 * std::numbers::pi * hz / sdk::kSampleRate;
    const double fall = std::exp(-1 / (decay_s * sdk::kSampleRate));
    const double feedback = 2 * fall * std::cos(step);
    double previous = 0;
    double sample = level * std::sin(step);
    const auto first = static_cast<std::size_t>(at * sdk::kSampleRate);
    for (std::size_t i = 0; i < static_cast<std::size_t>(7 * decay_s * sdk::kSampleRate); ++i) {
      pcm_[(first + i) % pcm_.size()] += static_cast<float>(sample);
      const double next = feedback * sample - fall * fall * previous;
      previous = sample;
      sample = next;
    }
  }

  // Wood, or bone: a few unrelated partials, soon gone.
  void knock(double at, double hz, double level) {
    strike(at, hz, level * 0.5, 0.012);
    strike(at, hz * 1.73, level * 0.3, 0.006);
    strike(at, hz * 2.91, level * 0.2, 0.003);
  }

  void pluck(double at, int midi_note, double level, double decay_s) {
    const double hz = 440 * std::exp2((midi_note - 69) / 12.0);
    strike(at, hz, level, decay_s);
    strike(at, hz * 2, level * 0.3, decay_s / 3);
  }

  sdk::Sound sound() const { return *sdk::Sound::from_pcm(pcm_, {}); }

 private:
  std::vector<float> pcm_;
};

}  // namespace

sdk::Sound clock_loop() {
  SynthTrack track(1.6);
  track.knock(0, 1900, 0.9);
  track.knock(0.8, 1450, 0.9);
  return track.sound();
}

sdk::Sound dice_roll() {
  SynthTrack track(1);
  for (const double die : {0.0, 1.0}) {
    double at = 0.03 * die;
    for (int bounce = 0; bounce < 9; ++bounce) {
      track.knock(at, 2100 + 500 * die + 170 * (bounce % 3), 0.6 * std::pow(0.8, bounce));
      at += (0.17 + 0.03 * die) * std::pow(0.74, bounce);
    }
  }
  return track.sound();
}

sdk::Sound music_loop() {
  constexpr double kBeat = 0.3;
  constexpr std::array<std::array<int, 4>, 4> kChords{
      {{57, 64, 67, 72}, {53, 60, 64, 69}, {48, 60, 64, 67}, {55, 62, 67, 71}}};
  constexpr std::array kArpeggio{0, 1, 2, 3, 2, 3, 1, 2};
  SynthTrack track(kBeat * kChords.size() * kArpeggio.size());
  double at = 0;
  for (const auto& chord : kChords) {
    track.pluck(at, chord[0] - 12, 0.2, 0.9);
    for (const int note : kArpeggio) {
      track.pluck(at, chord.at(note), 0.14, 0.35);
      at += kBeat;
    }
  }
  return track.sound();
}

}  // namespace wilco::radio
