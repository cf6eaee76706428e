#include "libs/model/net.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "libs/model/ids.h"
#include "libs/model/limits.h"
#include "libs/model/text.h"

namespace wilco::model {
namespace {

Status check_range(std::string_view key, double value, double low, double high) {
  if (value >= low && value <= high) return {};
  return invalid_argument(fmt::format("{} must be from {} to {}, not {:g}", key, low, high, value));
}

Status validate_profile(const RadioProfile& profile) {
  WILCO_TRY(check_range("gain", profile.gain, 0, 4));
  WILCO_TRY(check_range("band_low_hz", profile.band_low_hz, 20, 2000));
  WILCO_TRY(check_range("band_high_hz", profile.band_high_hz, 1000, 20000));
  if (profile.band_low_hz >= profile.band_high_hz)
    return invalid_argument("band_low_hz must be below band_high_hz");
  WILCO_TRY(check_range("drive", profile.drive, 0, 10));
  return check_range("hiss", profile.hiss, 0, 0.5);
}

template <typename Enum>
Result<Enum> parse_name(std::string_view key, std::string_view text, const auto& names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (equal_ignoring_case(text, names[i])) return static_cast<Enum>(i);
  }
  return invalid_argument(
      fmt::format("{} must be one of {}, not {}", key, fmt::join(names, ", "), quoted(text)));
}

}  // namespace

Net make_net(std::string id, NetKind kind) {
  Net net{.id = std::move(id), .kind = kind, .positional = kind == NetKind::kProximity};
  net.name = net.id;
  return net;
}

NetTable default_nets() {
  return {make_net("team", NetKind::kTeam), make_net("flight", NetKind::kFlight),
          make_net("atc", NetKind::kAtc), make_net("proximity", NetKind::kProximity)};
}

const Net* default_net(const NetTable& nets) {
  auto found = std::ranges::find(nets, true, &Net::is_default);
  if (found == nets.end()) found = std::ranges::find(nets, NetKind::kTeam, &Net::kind);
  if (found == nets.end()) found = nets.begin();
  return found == nets.end() ? nullptr : &*found;
}

Status validate(const Net& net) {
  WILCO_TRY(validate_id("id", net.id));
  WILCO_TRY(validate_text("name", net.name, kMaxNameBytes));
  WILCO_TRY(check_range("range_m", net.range_m, 0.1, 1e9));
  WILCO_TRY(check_range("max_talkers", net.max_talkers, 0, kMostTalkers));
  WILCO_TRY(check_range("yield_after_s", net.yield_after_s, 0, kLongestYieldSeconds));
  if (!net.members.empty() && net.kind != NetKind::kPrivate) {
    return invalid_argument("members are allowed only on a private net");
  }
  for (const std::string& member : net.members) WILCO_TRY(validate_id("members: player id", member));
  return validate_profile(net.profile);
}

Status validate(const NetTable& nets, std::size_t max_nets) {
  if (nets.size() > max_nets) {
    return Error{ErrorCode::kResourceExhausted,
                 fmt::format("{} nets are more than the limit of {} a room", nets.size(), max_nets)};
  }
  std::unordered_map<NetKey, const Net*> seen;
  for (const Net& net : nets) {
    if (const Status status = validate(net); !status.ok()) {
      return invalid_argument(fmt::format("net {}: {}", model::quoted(net.id), status.error().message));
    }
    const Net* first = seen.try_emplace(net_key(net.id), &net).first->second;
    if (first == &net) continue;
    if (first->id == net.id)
      return invalid_argument(fmt::format("duplicate net id {}", model::quoted(net.id)));
    return invalid_argument(fmt::format("net ids {} and {} have the same hash; rename one",
                                        model::quoted(first->id), model::quoted(net.id)));
  }
  if (std::ranges::count(nets, true, &Net::is_default) > 1)
    return invalid_argument("only one net can be the default");
  return {};
}

Result<NetKind> parse_net_kind(std::string_view text) {
  return parse_name<NetKind>("kind", text, kNetKindNames);
}

Result<FormationLevel> parse_formation_level(std::string_view text) {
  return parse_name<FormationLevel>("scope", text, kFormationLevelNames);
}

}  // namespace wilco::model
