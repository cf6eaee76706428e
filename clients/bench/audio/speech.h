#pragma once

#include <filesystem>
#include <vector>

#include "libs/dsp/audio.h"

namespace wilco::bench {

using Pcm = std::vector<float>;

// The files, or with none Debian's pocketsphinx-testdata, each as mono at a usual speaking level. Throws if
// one cannot be read.
std::vector<Pcm> load_speech(std::vector<std::filesystem::path> files);

// Transmissions of up to `longest` frames and at least a quarter of that, `frames` in all, going round the
// recordings as often as needed.
std::vector<Pcm> cut_transmissions(const std::vector<Pcm>& speech, std::size_t frames, std::uint32_t seed,
                                   std::size_t longest = 200);

}  // namespace wilco::bench
