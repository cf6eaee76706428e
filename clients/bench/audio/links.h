#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "libs/dsp/audio.h"

namespace wilco::bench {

struct LinkTrace {
  std::string name;
  std::vector<std::optional<dsp::Samples>> delays;  // One for each frame sent. Absent: lost.

  int loss_percent() const;
};

// A line for each frame: milliseconds, or "lost". Throws, naming the line.
LinkTrace read_trace(const std::filesystem::path& path);
LinkTrace parse_trace(std::istream& file, const std::filesystem::path& path);

// Wired, Wi-Fi with spikes, 5% and 15% loss in bursts, and reordering.
std::vector<LinkTrace> model_links(std::size_t frames, std::uint32_t seed);

}  // namespace wilco::bench
