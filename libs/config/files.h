#pragma once

#include <filesystem>
#include <string>

#include "libs/model/result.h"

namespace wilco::config {

// Refuses a file of more than model::kMaxConfigFileBytes. Pipes work.
Result<std::string> read_small_file(const std::filesystem::path& path);

// Replaces the file in one step, synced to disk, readable by its owner alone.
Status write_private_file(const std::filesystem::path& path, std::string_view content);

}  // namespace wilco::config
