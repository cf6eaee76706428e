// The entry points of the modules that this build leaves out, so that every build has the same symbols.

#include "clients/sdk/c/boundary.h"
#include "wilco/devices.h"
#include "wilco/files.h"
#include "wilco/settings_file.h"
#include "wilco/station.h"

namespace wilco::sdk {
namespace {

[[maybe_unused, noreturn]] void absent(const std::string& module) {
  throw c::CallFailure{WILCO_ERROR_UNSUPPORTED,
                       "this build of the library does not have the module " + module};
}

}  // namespace

#if !WILCO_HAS_FILES
Result<Sound> load_sound(const std::filesystem::path&) { absent("files"); }
Result<WavWriter> WavWriter::create(const std::filesystem::path&, Format) { absent("files"); }
Status WavWriter::write(std::span<const float>) { absent("files"); }
#endif

#if !WILCO_HAS_SETTINGS
Result<Settings> parse_settings(std::string_view) { absent("settings"); }
std::string format_settings(const Settings&) { absent("settings"); }
Result<Settings> load_settings(const std::filesystem::path&) { absent("settings"); }
Status save_settings(const Settings&, const std::filesystem::path&) { absent("settings"); }
#endif

#if !WILCO_HAS_STATIONS
Result<std::shared_ptr<Station>> Station::open(std::string_view) { absent("stations"); }
#endif

#if !WILCO_HAS_DEVICES
Result<std::unique_ptr<Devices>> Devices::open(Client&, const DeviceOptions&) { absent("devices"); }
#endif

}  // namespace wilco::sdk
