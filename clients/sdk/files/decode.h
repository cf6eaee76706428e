#pragma once

#include <istream>

#include "wilco/audio.h"

namespace wilco::files {

// A stretch of a file that has one format. Joined MP3s and chained Ogg may have several.
struct DecodedPart {
  sdk::Format format;
  std::vector<float> pcm;
};

// All of a sound file, whose format is told by its content. `file` must be able to seek. The error does not
// name the file.
sdk::Result<std::vector<DecodedPart>> decode(std::istream& file);

}  // namespace wilco::files
