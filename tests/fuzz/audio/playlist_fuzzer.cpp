// Any playlist leads only to http and https URLs.

#include "clients/sdk/stations/playlist.h"
#include "clients/sdk/stations/url.h"
#include "libs/model/basics.h"
#include "libs/model/check.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wilco;
  const std::string url = "http://radio.example/lists/a.m3u";
  const std::string_view text = as_text({data, size});
  if (!stations::is_playlist(text.substr(0, 64), "", url)) return 0;
  const auto entries = stations::read_playlist(text, url);
  if (!entries.ok()) return 0;
  for (const std::string& entry : *entries)
    WILCO_CHECK(stations::check_url(entry).ok(), "an entry is a station's URL");
  return 0;
}
