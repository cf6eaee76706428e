#pragma once

// A path's narrow form is in the system's code page on Windows, so text and paths meet only here.

#include <filesystem>
#include <string>
#include <string_view>

namespace wilco::model {

inline std::string to_utf8(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

inline std::filesystem::path path_from_utf8(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

}  // namespace wilco::model
