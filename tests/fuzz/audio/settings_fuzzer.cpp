// Any settings file is refused, or is valid and survives being saved, afresh or over itself with its
// comments.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "clients/sdk/settings/yaml_text.h"
#include "wilco/settings_file.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wilco::sdk;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const auto settings = parse_settings(text);
  if (!settings.ok()) return 0;
  const auto again = parse_settings(format_settings(*settings));
  if (!settings->validate().ok() || !again.ok() || *again != *settings) std::abort();

  const Settings other{.volume = 0.5F, .net_volume = {{"atc", 2}}, .layers = {.item = false}};
  const std::string saved = revise_settings(text, *settings, other);
  const auto revised = parse_settings(saved);
  if (!revised.ok() || *revised != other) std::abort();
  const bool plain = std::ranges::all_of(text, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); });
  for (const std::string_view line : split_lines(text)) {
    if (plain && line.starts_with('#') && !saved.contains(line)) std::abort();
  }
  return 0;
}
