#pragma once

// Everything that control stores.

#include <chrono>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "libs/model/feed.h"
#include "libs/model/report.h"

namespace wilco::control {

using WallTime = std::chrono::time_point<std::chrono::system_clock, Duration>;
inline constexpr WallTime kForever = WallTime::max();

struct SettingsRecord {
  bool voice_enabled = true;
  model::NetTable nets = model::default_nets();
  std::optional<model::NetTable> configured_nets;  // The configuration file's, when it was last applied.
};

// The numbers of these enums are stored.
enum class Role : std::uint8_t { kAdmin, kGame, kRelay, kViewer };
enum class Sanction : std::uint8_t { kMute, kBan };

struct KeyRecord {
  std::string id;
  Role role = Role::kViewer;
  std::string room_prefix;
  std::string hash;  // Of the secret.
  bool revoked = false;
  std::string request_id;
  WallTime created{};
};

struct RelayRecord {
  std::string name;
  std::uint64_t instance = 0;
  std::string region;
  std::vector<std::vector<model::Address>> workers;
  bool drain_ordered = false;
  bool may_serve = false;  // A new leader must hear from it, or wait it out.

  bool operator==(const RelayRecord&) const = default;
};

struct RoomRecord {
  std::string name;
  std::string region;
  bool persistent = false;
  bool voice_enabled = true;
  std::optional<model::NetTable> nets;  // Absent: the server's.
  std::string request_id;
  WallTime created{};
};

struct FormationRecord {
  std::string room;
  model::Formation formation;
  bool implicit = false;  // Made by naming it for a session; it goes with its last member.
};

// What is known of a session but never stored.
struct Presence {
  std::optional<model::Vec3> streamed;
  WallTime sampled{};    // The position's time, on the game's clock.
  Time active_at{};      // The last sign of a connection, or word from the game.
  Time reported_at{};    // The last sign of a connection.
  model::Epoch epoch{};  // The highest at which a relay has reported on it.
  std::optional<model::NetKey> transmitting;
  std::optional<model::LinkQuality> quality;
  bool connected = false;
  bool moved = false;  // Since the last feed.
};

struct SessionRecord {
  std::string room;
  // Its coordinates are those set by a call, until one is streamed. Its muted_for is not used.
  model::Session session;
  std::uint32_t secret_id = 0;
  model::Revision issued{};
  std::string token_relays;  // Separated by spaces. Kept so that the token can be made again, the same.
  std::string request_id;
  WallTime admitted{};
  Presence presence;

  std::optional<model::Vec3> coordinates() const {
    return session.has_position && presence.streamed ? presence.streamed : session.coordinates;
  }
};

// Overrides, for one player, the members that a net table lists.
struct MembershipRecord {
  std::string room;
  std::string player;
  std::string net;
  bool member = false;
};

// A player's latest kick or ban from a room.
struct ExpulsionRecord {
  std::string room;
  std::string player;
  model::EndedSession ended;
  WallTime time{};
  bool readmitted = false;
};

struct RestrictionKey {
  Sanction sanction = Sanction::kMute;
  std::string room;  // Empty: every room that starts with room_prefix.
  std::string player;
  std::string room_prefix;

  auto operator<=>(const RestrictionKey&) const = default;
};

struct RestrictionRecord {
  RestrictionKey key;
  WallTime until = kForever;
  std::string reason;
  std::string actor;
  WallTime created{};
};

// In the order of loading: a room comes before what is in it.
using Record =
    std::variant<SettingsRecord, model::ClusterSecret, KeyRecord, RelayRecord, RoomRecord, FormationRecord,
                 SessionRecord, MembershipRecord, ExpulsionRecord, RestrictionRecord>;

// Puts a record in place of the one with the same identity, or erases that one.
struct Change {
  Record record;
  bool erased = false;
};

}  // namespace wilco::control
