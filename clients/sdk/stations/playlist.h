#pragma once

// M3U and PLS. Both are lines of URLs, and libcurl reads those.

#include <string>
#include <vector>

#include "libs/model/result.h"

namespace wilco::stations {

inline constexpr std::size_t kLongestPlaylistBytes = 256 << 10;

// `head` is the start of what `url` answered.
bool is_playlist(std::string_view head, std::string_view content_type, const std::string& url);

// Its http and https entries in order, with relative ones resolved against `url`. There is at least one.
Result<std::vector<std::string>> read_playlist(std::string_view text, const std::string& url);

}  // namespace wilco::stations
