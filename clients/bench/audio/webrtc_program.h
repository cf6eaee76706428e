#pragma once

#include <filesystem>
#include <stdexcept>

namespace wilco::bench {

// The path of wilco-bench-NAME, beside this program. Throws if it was not built.
inline std::filesystem::path webrtc_program(const std::string& name) {
  auto path = std::filesystem::read_symlink("/proc/self/exe").parent_path() / ("wilco-bench-" + name);
  if (std::filesystem::exists(path)) return path;
  throw std::runtime_error(path.string() +
                           " is missing: run scripts/install bench, and build wilco-bench again");
}

}  // namespace wilco::bench
