#pragma once

// What travels on the reliable channel. Each is the latest state of something, so a newer one replaces an
// older one of its type that has not been sent yet.

#include <array>
#include <string>
#include <vector>

#include "libs/model/address.h"
#include "libs/model/ids.h"
#include "libs/model/net.h"

namespace wilco::wire {

enum class MessageType : std::uint8_t {
  kBriefing = 1,
  kSubscriptions = 2,
  kFleet = 3,
  kMove = 4,
  kMoved = 5,
  kMoveDone = 6,
  kSuperseded = 7,
};

// A net as one player sees it.
struct NetInfo {
  std::string id;
  std::string name;
  model::NetKind kind = model::NetKind::kGlobal;
  bool is_default = false;    // True for at most one net.
  bool can_transmit = false;  // By membership and transmit_nets. A mute does not change it.
  bool positional = false;
  float range_m = 0;
  model::RadioProfile profile;

  bool operator==(const NetInfo&) const = default;
  static void fields(auto& io, auto& self) {
    auto& profile = self.profile;
    io(self.id, self.name, self.kind, self.is_default, self.can_transmit, self.positional, self.range_m,
       profile.radio_effect, profile.gain, profile.band_low_hz, profile.band_high_hz, profile.drive,
       profile.hiss, profile.signal_fade);
  }
};

// Whether a key may go from one net to another unasked: nobody can hear `offered` who could not hear `known`.
// Two flight nets may differ in scope, and two private nets in members, and a briefing shows neither.
inline bool adds_no_listeners(const NetInfo& known, const NetInfo& offered) {
  using enum model::NetKind;
  if (known.kind == kGlobal || known.kind == kAtc) return true;
  if (known.kind != offered.kind) return false;
  return known.kind == kTeam || (known.kind == kProximity && offered.range_m <= known.range_m);
}

// Relay to client: the player's own situation. Private nets of others are left out.
struct Briefing {
  static constexpr MessageType kType = MessageType::kBriefing;
  std::string player;
  std::string callsign;
  bool voice_enabled = true;
  bool muted = false;
  std::vector<NetInfo> nets;
  std::string team;  // The player's own. Empty if there is none, and from a 0.2.0 relay.

  bool operator==(const Briefing&) const = default;
  static void fields(auto& io, auto& self) {
    io(self.player, self.callsign, self.voice_enabled, self.muted, self.nets);
    io.trailing(self.team);
  }
};

// Client to relay: what it does not want to be sent.
struct Subscriptions {
  static constexpr MessageType kType = MessageType::kSubscriptions;
  bool voice = true;
  std::vector<model::NetKey> nets_off;       // At most model::kMaxNetsOnWire.
  std::vector<std::string> blocked_players;  // At most model::kMaxBlockedPlayers.
  // Its keys stay on their nets when the room's defaults change. For other clients the relay sees to that.
  bool keeps_net_choice = false;

  bool operator==(const Subscriptions&) const = default;
  static void fields(auto& io, auto& self) {
    io(self.voice, self.nets_off, self.blocked_players);
    io.trailing(self.keeps_net_choice);
  }
};

// Relay to client: where else to ask, and whether it should ask now.
struct FleetStatus {
  static constexpr MessageType kType = MessageType::kFleet;
  bool control_lost = false;
  std::vector<model::Address> entry_addresses;

  static void fields(auto& io, auto& self) { io(self.control_lost, self.entry_addresses); }
};

// Relay to client: connect there too.
struct Move {
  static constexpr MessageType kType = MessageType::kMove;
  model::Epoch epoch{};
  std::vector<model::Address> addresses;

  static void fields(auto& io, auto& self) { io(self.epoch, self.addresses); }
};

// Client to the old relay: the new one has briefed me.
struct Moved {
  static constexpr MessageType kType = MessageType::kMoved;
  static void fields(auto& /*io*/, auto& /*self*/) {}
};

// Old relay to client: everyone has moved.
struct MoveDone {
  static constexpr MessageType kType = MessageType::kMoveDone;
  static void fields(auto& /*io*/, auto& /*self*/) {}
};

// Client to a relay that may be cut off from control: another relay has told me of a newer placement.
struct Superseded {
  static constexpr MessageType kType = MessageType::kSuperseded;
  model::Epoch epoch{};
  std::vector<model::Address> addresses;
  std::array<std::uint8_t, 16> proof{};  // That relay's, which no client can make.

  static void fields(auto& io, auto& self) { io(self.epoch, self.addresses, self.proof); }
};

}  // namespace wilco::wire
