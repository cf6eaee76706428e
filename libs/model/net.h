#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "libs/model/result.h"

namespace wilco::model {

// The numbers of these enums are on the wire.
enum class NetKind : std::uint8_t { kGlobal, kTeam, kFlight, kProximity, kAtc, kPrivate };
enum class FormationLevel : std::uint8_t { kElement, kFlight, kPackage };

inline constexpr std::array<std::string_view, 6> kNetKindNames{"global",    "team", "flight",
                                                               "proximity", "atc",  "private"};
inline constexpr std::array<std::string_view, 3> kFormationLevelNames{"element", "flight", "package"};

// How a net sounds. Only clients act on it.
struct RadioProfile {
  bool radio_effect = true;
  float gain = 1.0F;
  float band_low_hz = 300.0F;
  float band_high_hz = 3000.0F;
  float drive = 2.2F;
  float hiss = 0.015F;
  bool signal_fade = false;  // More hiss and break-up toward range_m.

  bool operator==(const RadioProfile&) const = default;
};

inline constexpr std::uint32_t kMostTalkers = 1000;
inline constexpr std::uint32_t kLongestYieldSeconds = 86'400;

struct Net {
  std::string id;
  std::string name;
  NetKind kind = NetKind::kGlobal;
  bool is_default = false;  // As written; default_net() decides when no net says so.
  double range_m = 3000;
  FormationLevel scope = FormationLevel::kFlight;
  bool positional = false;
  std::uint32_t max_talkers = 4;     // Per audience. 0 is no cap.
  std::uint32_t yield_after_s = 30;  // 0 is never.
  RadioProfile profile;
  std::vector<std::string> members;  // Player ids, on a private net.

  bool operator==(const Net&) const = default;
};

using NetTable = std::vector<Net>;

// A net with the defaults of its kind, named after its id.
Net make_net(std::string id, NetKind kind);

// team, flight, atc and proximity.
NetTable default_nets();

// The net marked default, else the first team net, else the first. Null if the table is empty.
const Net* default_net(const NetTable& nets);

// An error's message starts with the key at fault, as in "gain must be from 0 to 4, not 9".
Status validate(const Net& net);

// Each net, and what concerns several: the count, duplicate ids, two defaults.
Status validate(const NetTable& nets, std::size_t max_nets);

// In any letter case.
Result<NetKind> parse_net_kind(std::string_view text);
Result<FormationLevel> parse_formation_level(std::string_view text);

inline std::string_view to_string(NetKind kind) { return kNetKindNames.at(static_cast<std::size_t>(kind)); }
inline std::string_view to_string(FormationLevel level) {
  return kFormationLevelNames.at(static_cast<std::size_t>(level));
}

}  // namespace wilco::model
