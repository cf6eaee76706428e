// Any bytes as a sound file: told apart, split into links, and decoded.

#include <sstream>

#include "clients/sdk/files/decode.h"

// libsndfile 1.2 does not free libvorbis's 6 KB of state when a file's headers are damaged.
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() {
  return "leak:libvorbis";
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::istringstream file(std::string(data, data + size));
  (void)wilco::files::decode(file);
  return 0;
}
