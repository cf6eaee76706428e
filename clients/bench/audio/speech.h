#pragma once

#include <filesystem>
#include <vector>

#include "libs/dsp/audio.h"

namespace wilco::bench {

using Pcm = std::vector<float>;

// The files, or with none Debian's pocketsphinx-testdata, each as mono at a usual speaking level. Throws if
// one cannot be read.
std::vector<Pcm> load_speech(std::vector<std::filesystem::path> files);

// Transmissions of 1 to 4 s in whole frames, `frames` in all, going round the recordings as often as needed.
std::vector<Pcm> cut_transmissions(const std::vector<Pcm>& speech, std::size_t frames, std::uint32_t seed);

}  // namespace wilco::bench
