#pragma once

// Settings as YAML. Any thread may call these; the file calls block on the disk.

#include <filesystem>

#include "wilco/settings.h"

namespace wilco::sdk {

// Keys left out keep their defaults. Fails with kInvalidArgument, naming the line and the key.
Result<Settings> parse_settings(std::string_view yaml);
std::string format_settings(const Settings& settings);

// A file that does not exist gives the defaults. Fails with kIo, with kLimitReached past 1 MiB, or as
// parse_settings() does. The message names the file.
Result<Settings> load_settings(const std::filesystem::path& path);

// Atomic: after a crash the file is the old one or the new one. Only the lines of settings that differ are
// rewritten, so comments and order stay. It makes missing folders. It fails, and leaves the file alone, if
// the settings are invalid or if the file there cannot be loaded: that may be a typing slip in something the
// player wants to keep.
Status save_settings(const Settings& settings, const std::filesystem::path& path);

}  // namespace wilco::sdk
