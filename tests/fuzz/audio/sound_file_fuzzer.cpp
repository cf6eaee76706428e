// Any bytes as a sound file: told apart, split into links, and decoded.

#include <sstream>

#include "clients/sdk/files/decode.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::istringstream file(std::string(data, data + size));
  (void)wilco::files::decode(file);
  return 0;
}
