// Any settings file is refused, or is valid and survives being saved.

#include <cstdint>
#include <cstdlib>

#include "wilco/settings_file.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wilco::sdk;
  const auto settings = parse_settings({reinterpret_cast<const char*>(data), size});
  if (!settings.ok()) return 0;
  const auto again = parse_settings(format_settings(*settings));
  if (!settings->validate().ok() || !again.ok() || *again != *settings) std::abort();
  return 0;
}
