#include "clients/sdk/stations/playlist.h"

#include <algorithm>

#include "clients/sdk/stations/url.h"
#include "libs/model/text.h"

namespace wilco::stations {
namespace {

bool starts_with_word(std::string_view text, std::string_view word) {
  return model::equal_ignoring_case(text.substr(0, word.size()), word);
}

bool ends_with_word(std::string_view text, std::string_view word) {
  return text.size() >= word.size() && starts_with_word(text.substr(text.size() - word.size()), word);
}

// Empty for a line that has no entry.
std::string_view entry_of(std::string_view line, bool is_pls) {
  if (!is_pls) return line.starts_with('#') ? std::string_view{} : line;
  const std::size_t equals = line.find('=');
  const bool is_file = starts_with_word(line, "file") && equals != std::string_view::npos;
  return is_file ? model::trimmed(line.substr(equals + 1)) : std::string_view{};
}

}  // namespace

// Servers label playlists as anything, and some serve the audio itself, or an error page, at a playlist's
// name.
bool is_playlist(std::string_view head, std::string_view content_type, const std::string& url) {
  const std::string_view text = model::trimmed(head);
  for (const char* start : {"#EXT", "[playlist]", "http://", "https://"}) {
    if (starts_with_word(text, start)) return true;
  }
  const bool is_binary = std::ranges::any_of(head, [](unsigned char c) { return c < '\t' || c == 0xFF; });
  if (is_binary || text.starts_with('<')) return false;
  const std::string_view type = content_type.substr(0, content_type.find(';'));
  const std::string path = path_of(url);
  return ends_with_word(type, "mpegurl") || ends_with_word(type, "scpls") || ends_with_word(path, ".m3u") ||
         ends_with_word(path, ".m3u8") || ends_with_word(path, ".pls");
}

Result<std::vector<std::string>> read_playlist(std::string_view text, const std::string& url) {
  if (text.size() > kLongestPlaylistBytes) return invalid_argument("the playlist is over 256 KiB");
  std::vector<std::string> entries;
  bool is_pls = false;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = model::trimmed(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
    if (starts_with_word(line, "#EXT-X-"))
      return invalid_argument(
          "it is an HLS playlist; a station must be a stream in MP3, Ogg Vorbis or Ogg Opus");
    is_pls = is_pls || starts_with_word(line, "[playlist]");
    const std::string_view entry = entry_of(line, is_pls);
    if (entry.empty()) continue;
    if (auto resolved = resolve_url(url, std::string(entry))) entries.push_back(*std::move(resolved));
  }
  if (entries.empty()) return invalid_argument("the playlist has no http or https URL");
  return entries;
}

}  // namespace wilco::stations
