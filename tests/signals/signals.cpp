#include "tests/signals/signals.h"

#include <complex>
#include <fstream>
#include <numbers>
#include <set>
#include <stdexcept>

#include "libs/acoustics/room.h"
#include "libs/dsp/resampler.h"
#include "wilco/files.h"

namespace wilco::testing {
namespace {

const std::filesystem::path kRecordings = "/usr/share/pocketsphinx/test/data";

Pcm load_folder(const std::string& name) {
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(kRecordings / name)) {
    if (entry.path().extension() == ".wav") files.insert(entry.path());
  }
  Pcm all;
  for (const auto& file : files) {
    const auto sound = sdk::load_sound(file);
    if (!sound.ok()) throw std::runtime_error(sound.error().message);
    all.insert(all.end(), sound->samples().begin(), sound->samples().end());
  }
  return scaled(all, 0.07F / dsp::rms(all));
}

// 16 bits at 16 kHz, with no header.
Pcm load_raw(const char* name) {
  std::ifstream file(kRecordings / name, std::ios::binary);
  if (!file) throw std::runtime_error("install pocketsphinx-testdata");
  Pcm pcm;
  for (std::int16_t sample = 0; file.read(reinterpret_cast<char*>(&sample), sizeof sample);) {
    pcm.push_back(dsp::to_unit(sample));
  }
  return dsp::resample(scaled(pcm, 0.07F / dsp::rms(pcm)), 16'000, dsp::kRate, 1);
}

// Where those within 12 dB of the whole signal's RMS start.
std::vector<std::size_t> frames_with_speech(PcmView speech) {
  const float least = dsp::rms(speech) / 4;
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at + dsp::kFrame <= speech.size(); at += dsp::kFrame) {
    if (dsp::rms(speech.subspan(at, dsp::kFrame)) > least) starts.push_back(at);
  }
  return starts;
}

float correlation_at(PcmView whole, PcmView part, std::size_t at) {
  const PcmView here = whole.subspan(at, part.size());
  return dsp::dot(here, part) / std::sqrt(dsp::dot(here, here) * dsp::dot(part, part) + 1e-12F);
}

}  // namespace

Pcm silence(int ms) { return Pcm(dsp::milliseconds(ms)); }

Pcm sine(double hz, int ms, float amplitude, int rate) {
  Pcm pcm(static_cast<std::size_t>(ms) * rate / 1000);
  for (double i = 0; float& sample : pcm)
    sample = amplitude * static_cast<float>(std::sin(2 * std::numbers::pi * hz * i++ / rate));
  return pcm;
}

Pcm white_noise(int ms, float rms, std::uint32_t seed) {
  Pcm pcm = silence(ms);
  for (std::uint32_t index = seed << 24; float& sample : pcm)
    sample = dsp::noise(index++) * rms * std::numbers::sqrt3_v<float>;
  return pcm;
}

const Pcm& reading() {
  static const Pcm kSpeech = load_folder("librivox");
  return kSpeech;
}

const Pcm& other_voice() {
  static const Pcm kSpeech = load_folder("cards");
  return kSpeech;
}

const Pcm& third_voice() {
  static const Pcm kSpeech = join({load_raw("goforward.raw"), load_raw("numbers.raw"),
                                   load_raw("something.raw"), load_raw("tidigits/dhd.2934z.raw")});
  return kSpeech;
}

double speech_dbfs(PcmView speech) {
  const std::vector<std::size_t> starts = frames_with_speech(speech);
  double power = 0;
  for (const std::size_t at : starts) power += std::pow(dsp::rms(speech.subspan(at, dsp::kFrame)), 2);
  return decibels(std::sqrt(power / static_cast<double>(std::max<std::size_t>(starts.size(), 1))));
}

Pcm speech_at(Pcm speech, double dbfs) {
  const auto gain = static_cast<float>(std::pow(10, (dbfs - speech_dbfs(speech)) / 20));
  return scaled(std::move(speech), gain);
}

double share_sent(PcmView speech, PcmView heard) {
  const std::vector<std::size_t> starts = frames_with_speech(speech);
  const auto sent = std::ranges::count_if(starts, [&](std::size_t at) {
    return at + dsp::kFrame <= heard.size() && peak(heard.subspan(at, dsp::kFrame)) > 0;
  });
  return static_cast<double>(sent) / static_cast<double>(starts.size());
}

Pcm join(std::initializer_list<Pcm> parts) {
  Pcm all;
  for (const Pcm& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Pcm slice(PcmView pcm, int from_ms, int to_ms) {
  if (dsp::milliseconds(to_ms) > std::ssize(pcm)) throw std::out_of_range("the signal is too short");
  return {pcm.begin() + dsp::milliseconds(from_ms), pcm.begin() + dsp::milliseconds(to_ms)};
}

Pcm scaled(Pcm pcm, float gain) {
  for (float& sample : pcm) sample *= gain;
  return pcm;
}

Pcm mixed(Pcm a, PcmView b) {
  a.resize(std::max(a.size(), b.size()));
  for (std::size_t i = 0; i < b.size(); ++i) a[i] += b[i];
  return a;
}

Pcm channel(PcmView interleaved, int index, int channels) {
  Pcm pcm(interleaved.size() / channels);
  for (std::size_t i = 0; i < pcm.size(); ++i) pcm[i] = interleaved[i * channels + index];
  return pcm;
}

Pcm interleaved(PcmView left, PcmView right) {
  Pcm pcm(2 * left.size());
  for (std::size_t i = 0; i < pcm.size(); ++i) pcm[i] = (i % 2 == 0 ? left : right)[i / 2];
  return pcm;
}

Pcm room_echo(PcmView played, int delay_ms, double ppm) {
  return acoustics::echo_in({.delay_ms = static_cast<double>(delay_ms), .ppm = ppm}, played);
}

float peak(PcmView pcm) {
  float most = 0;
  for (const float sample : pcm) most = std::isfinite(sample) ? std::max(most, std::abs(sample)) : INFINITY;
  return most;
}

double decibels(double ratio) { return 20 * std::log10(ratio + 1e-9); }

float tone_level(PcmView pcm, double hz, int rate) {
  const std::complex<double> turn = std::polar(1.0, 2 * std::numbers::pi * hz / rate);
  std::complex<double> sum;
  for (const float sample : pcm) sum = sum * turn + static_cast<double>(sample);
  return static_cast<float>(2 * std::abs(sum) / static_cast<double>(std::max<std::size_t>(pcm.size(), 1)));
}

int tone_ms(PcmView pcm, double hz, float amplitude) {
  int total = 0;
  for (; pcm.size() >= 240; pcm = pcm.subspan(240))
    total += tone_level(pcm.first(240), hz) > amplitude ? 5 : 0;
  return total;
}

float largest_step(PcmView pcm) {
  float most = 0;
  for (std::size_t i = 1; i < pcm.size(); ++i) most = std::max(most, std::abs(pcm[i] - pcm[i - 1]));
  return most;
}

Match find_in(PcmView whole, PcmView part) {
  Match best;
  for (std::size_t at = 0; at + part.size() <= whole.size(); ++at) {
    const float correlation = correlation_at(whole, part, at);
    if (correlation > best.correlation) best = {at, correlation};
  }
  return best;
}

int count_in(PcmView whole, PcmView part, float correlation) {
  int count = 0;
  for (std::size_t at = 0; at + part.size() <= whole.size(); ++at) {
    if (correlation_at(whole, part, at) < correlation) continue;
    ++count;
    at += part.size();
  }
  return count;
}

}  // namespace wilco::testing
