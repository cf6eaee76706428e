#include "clients/bench/audio/speech.h"

#include <random>
#include <stdexcept>

#include "wilco/files.h"

namespace wilco::bench {
namespace {

constexpr float kSpeakingLevel = 0.07F;

std::vector<std::filesystem::path> debian_recordings() {
  const std::filesystem::path root = "/usr/share/pocketsphinx/test/data";
  if (!std::filesystem::exists(root))
    throw std::runtime_error("install pocketsphinx-testdata, or give --speech");
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    if (entry.path().extension() == ".wav") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

std::vector<Pcm> load_speech(std::vector<std::filesystem::path> files) {
  if (files.empty()) files = debian_recordings();
  std::vector<Pcm> speech;
  for (const auto& file : files) {
    const auto sound = sdk::load_sound(file);
    if (!sound.ok()) throw std::runtime_error(sound.error().message);
    const sdk::Sound mono = sound->to_mono();
    Pcm& pcm = speech.emplace_back(mono.samples().begin(), mono.samples().end());
    const float gain = kSpeakingLevel / std::max(dsp::rms(pcm), 1e-4F);
    for (float& sample : pcm) sample = dsp::to_unit(sample * gain);
  }
  return speech;
}

std::vector<Pcm> cut_transmissions(const std::vector<Pcm>& speech, std::size_t frames, std::uint32_t seed,
                                   std::size_t longest) {
  Pcm all;
  for (const Pcm& recording : speech) all.insert(all.end(), recording.begin(), recording.end());
  std::mt19937 random(seed);
  std::vector<Pcm> transmissions;
  std::size_t cursor = 0;
  while (frames > 0) {
    const std::size_t length =
        std::min<std::size_t>(frames, longest / 4 + random() % (longest - longest / 4 + 1));
    frames -= length;
    for (float& sample : transmissions.emplace_back(length * dsp::kFrame))
      sample = all[cursor++ % all.size()];
  }
  return transmissions;
}

}  // namespace wilco::bench
