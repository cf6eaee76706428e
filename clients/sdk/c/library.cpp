// What concerns the library as a whole.

#include <cstdlib>

#include "clients/sdk/c/handles.h"

using namespace wilco::c;

void wilco_free(const void* copy) { std::free(const_cast<void*>(copy)); }
const char* wilco_version() { return WILCO_VERSION; }

// Each name is a whole literal, and so ends in NUL.
const char* wilco_noise_filter_name() { return wilco::sdk::noise_filter_name().data(); }

wilco_bool wilco_has_module(const char* name) {
  const std::string_view module = text_or_empty(name);
  if (module == "files") return WILCO_HAS_FILES;
  if (module == "settings") return WILCO_HAS_SETTINGS;
  if (module == "stations") return WILCO_HAS_STATIONS;
  return module == "devices" ? WILCO_HAS_DEVICES : 0;
}
