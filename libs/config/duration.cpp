#include "libs/config/duration.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "libs/model/text.h"

namespace wilco::config {

Result<Duration> parse_duration(std::string_view text) {
  static constexpr std::array<std::pair<std::string_view, double>, 5> kUnits{
      {{"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}}};
  constexpr double kMostSeconds = 100 * 365.25 * 86400;
  double seconds = 0;
  for (std::string_view rest = text; !rest.empty();) {
    double count = 0;
    const auto parsed =
        std::from_chars(rest.data(), rest.data() + rest.size(), count, std::chars_format::fixed);
    rest.remove_prefix(parsed.ptr - rest.data());
    const auto* unit = std::ranges::find_if(kUnits, [&](const auto& known) {
      return model::equal_ignoring_case(rest.substr(0, known.first.size()), known.first);
    });
    if (parsed.ec != std::errc{} || count < 0 || unit == kUnits.end()) {
      return invalid_argument(
          fmt::format("{} is not a duration such as 30s, 10m, 2h or 7d", model::quoted(text)));
    }
    seconds += count * unit->second;
    rest.remove_prefix(unit->first.size());
  }
  if (seconds >= 1e-3 && seconds <= kMostSeconds)
    return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
  return invalid_argument(fmt::format("the duration {} is not from 1ms to 100 years", model::quoted(text)));
}

}  // namespace wilco::config
