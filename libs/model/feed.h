#pragma once

// What control tells a relay: a snapshot, then deltas, in order.

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libs/model/address.h"
#include "libs/model/basics.h"
#include "libs/model/ids.h"
#include "libs/model/net.h"
#include "libs/model/position.h"
#include "libs/model/reasons.h"

namespace wilco::model {

struct ClusterSecret {
  std::uint32_t id = 0;
  std::array<std::uint8_t, 32> key{};
};

inline constexpr Duration kUntilLifted = Duration::max();

// All of a session that decides who hears whom. An empty team or formation is none.
struct Session {
  SessionId id;
  std::string player;
  std::string callsign;
  std::string team;
  std::string formation;  // The one it is a member of. Formations name their anchors.
  bool has_position = false;
  std::optional<Vec3> coordinates;  // Absent with has_position: the relay keeps those it has.
  std::optional<std::vector<std::string>> transmit_nets;  // Absent: all.
  std::int32_t priority = 0;
  bool monitor = false;
  std::vector<std::string> blocked_players;
  Duration muted_for{};  // From the moment it is sent. Zero: not muted.

  bool operator==(const Session&) const = default;
};

// Relays remember the latest of these, to tell a client that comes back why it cannot.
struct EndedSession {
  SessionId id;
  CloseReason reason = CloseReason::kRemoved;
  std::string message;
};

inline constexpr std::size_t kEndedSessionsKept = 1000;  // In each room.

struct Formation {
  std::string id;
  FormationLevel level = FormationLevel::kFlight;
  std::string parent;  // Empty, or a formation of a higher level.
  std::string anchor;  // A player id, who may be absent; or empty.

  bool operator==(const Formation&) const = default;
};

// A player's joining or leaving of a private net.
struct Membership {
  std::string net;
  std::string player;
  bool member = false;

  // The table's members are sorted, and stay so.
  void apply_to(NetTable& nets) const;
};

struct PositionUpdate {
  SessionId session;
  Vec3 coordinates;
};

// Applied as one step, in the order of the fields. Sessions and formations are whole, and replace their
// namesakes.
struct RoomUpdate {
  std::string room;
  std::uint32_t worker = 0;
  Epoch epoch{};
  bool snapshot = false;  // Sessions and formations that it does not list are gone.
  std::optional<bool> voice_enabled;
  std::optional<NetTable> nets;
  std::vector<Membership> memberships;
  std::vector<std::string> removed_formations;
  std::vector<Formation> formations;
  std::vector<EndedSession> ended;
  std::vector<Session> sessions;
  std::vector<PositionUpdate> positions;
  // In place of `nets`, and applied in its turn: the server's table, of which all rooms share one copy. It
  // ends the room's earlier memberships, so `memberships` then lists every way in which the room differs.
  std::shared_ptr<const NetTable> shared_nets;
  // An update with many sessions sends most of them ahead, in pieces that hold nothing else. UpdateAssembler
  // joins them, so no worker sees either flag.
  bool is_piece = false;
  bool follows_pieces = false;  // The pieces since the last one without this flag are part of it.
};

// Where a room lives. Every relay knows every room's, so that any can redirect. A worker that holds the
// room at a lower epoch hands its clients over, and needs the room's updates until it reports it released.
struct Placement {
  std::string room;
  Epoch epoch{};
  std::vector<Address> addresses;  // Of the room's worker. Empty while no relay can take it.
};

// Applied in the order of the fields. One with only a revision is a heartbeat.
struct Feed {
  // With this applied, the relay has all that concerns it up to here. It may have later changes too.
  Revision revision{};
  // Placements and rooms that it does not list are gone. An empty update at epoch 0 lists a room whose own
  // snapshot is still to come.
  bool snapshot = false;
  std::optional<std::vector<ClusterSecret>> secrets;    // All of them.
  std::optional<std::vector<Address>> entry_addresses;  // Where a client that lost its relay can ask.
  std::vector<std::string> closed_rooms;
  std::vector<RoomUpdate> rooms;
  std::vector<Placement> placements;
  // Workers that no player is known to reach. A few clients are asked to say hello there. All of them.
  std::optional<std::vector<Address>> probe_addresses;
  bool has_successor = false;  // Another relay takes rooms, or will once players can reach it.
  bool lease_lapsed = false;   // Control cannot renew its lease, so another replica may be leading.
};

}  // namespace wilco::model
