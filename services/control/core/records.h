#pragma once

// Everything that control stores.

#include <chrono>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "libs/model/feed.h"
#include "libs/model/report.h"
#include "libs/room/sessions.h"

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
enum class Sanction : std::uint8_t {
  kMute,
  kBan,
  kKick,  // Keeps a player from coming back with a whole room's state. An admission ends it.
};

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

using room::DepartureRecord;
using room::FormationRecord;
using room::MembershipRecord;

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

// A field of a session that a key other than its owner was the last to set.
struct Override {
  room::SessionField field = room::kCallsign;
  std::string key;

  bool operator==(const Override&) const = default;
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
  std::string owner;      // The id of the key that admitted it or took it over. Empty if made by 0.2.0.
  std::string caller_id;  // Which program with that key, if it said.
  std::vector<Override> overrides;
  Presence presence;

  std::optional<model::Vec3> coordinates() const {
    return session.has_position && presence.streamed ? presence.streamed : session.coordinates;
  }
};

// How many of one program's writes to a room control has, with none missing between them.
struct WriteCountRecord {
  std::string room;
  std::string caller_id;
  std::uint64_t count = 0;
  bool sessions_expired = false;  // Some of the program's have, since it last restored the room.
  WallTime time{};
};

// A player's latest kick or ban from a room, kept so that a relay can tell their client why.
struct ExpulsionRecord {
  std::string room;
  std::string player;
  model::EndedSession ended;
  WallTime time{};
  bool settled = false;  // False only for a kick by 0.2.0, which has no RestrictionRecord yet.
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
  WallTime lapses = kForever;  // For a mute with no end whose room has expired, unless the room returns.

  WallTime end() const { return std::min(until, lapses); }
};

// In the order of loading: a room comes before what is in it.
using Record = std::variant<SettingsRecord, model::ClusterSecret, KeyRecord, RelayRecord, RoomRecord,
                            FormationRecord, SessionRecord, MembershipRecord, ExpulsionRecord,
                            RestrictionRecord, DepartureRecord, WriteCountRecord>;

// Puts a record in place of the one with the same identity, or erases that one.
struct Change {
  Record record;
  bool erased = false;
};

}  // namespace wilco::control
